part_sources = files(run_command(find_sources, check: true).stdout().split())
part_settings = {
  'dependencies': report,
  'link_args': ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,now'],
  'link_depends': files('exports.map'),
}
