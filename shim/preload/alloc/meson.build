part_sources = files('alloc.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'c_args': ['-fno-builtin', '-fno-plt', '-fasynchronous-unwind-tables'],
  'dependencies': cc.find_library('dl', required: false),
  'override_options': ['b_sanitize=none', 'b_lto=false'],
}
