part_sources = files('idle.c', 'locks.c', '../wrap.c')
part_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  # Cancellation unwinds through the wrappers.
  'c_args': ['-fno-plt', '-fasynchronous-unwind-tables'],
  'dependencies': [dependency('threads'), cc.find_library('dl', required: false)],
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map',
  'link_depends': files('versions.map'),
  'override_options': ['b_sanitize=none', 'b_lto=false'],
}
