part_sources = files('constructs.c', 'machine.c', 'regions.c', 'runtime.c', 'tasks.c', 'waits.c', '../wrap.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'c_args': ['-fno-plt', '-fasynchronous-unwind-tables'],
  'dependencies': cc.find_library('dl', required: false),
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map',
  'link_depends': files('versions.map'),
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false'],
}
