part_sources = files('operators.c', '../wrap.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  # std::bad_alloc unwinds through the wrappers.
  'c_args': ['-fno-builtin', '-fno-plt', '-fasynchronous-unwind-tables'],
  # The symbol table is changed at load, so it must not share a page with code.
  'link_args': ['-Wl,-z,separate-code'],
  'dependencies': cc.find_library('dl', required: false),
  'override_options': ['b_sanitize=none', 'b_lto=false'],
}
