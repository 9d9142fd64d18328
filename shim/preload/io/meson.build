part_sources = files('calls.c', 'stdio.c', '../wrap.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  # Cancellation unwinds through the wrappers.
  'c_args': ['-fno-plt', '-fasynchronous-unwind-tables'],
  'dependencies': cc.find_library('dl', required: false),
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false'],
}
