part_sources = files('signal_stack.c', 'threads.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  # Cancellation unwinds through the wrappers.
  'c_args': ['-fasynchronous-unwind-tables', '-fno-sanitize=all'],
  'link_args': ['-Wl,-z,now'],
  'dependencies': [dependency('threads'), cc.find_library('dl', required: false)],
  'override_options': ['b_sanitize=none', 'b_lundef=false'],
}
