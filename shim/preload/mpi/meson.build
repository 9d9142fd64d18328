part_sources = files('bytes.c', 'calls.c', 'library.c', '../wrap.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  # An error handler's exception unwinds through the wrappers. Debug data for a thousand of them
  # would be most of the file.
  'c_args': ['-fno-plt', '-fasynchronous-unwind-tables', '-fno-stack-protector', '-g1'],
  'dependencies': [dependency('threads'), cc.find_library('dl', required: false)],
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false'],
}
