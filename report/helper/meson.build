part_sources = files('functions.c', 'message.c', 'serve.c', 'trace.c', 'visit.c')
part_settings = {
  'dependencies': report,
  'link_args': ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,now'],
  'link_depends': files('exports.map'),
}
