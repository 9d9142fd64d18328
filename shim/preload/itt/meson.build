# Intel's ittapi is a static library. -Dittapi=PREFIX says where, if the compiler can't find it.
itt_prefix = get_option('ittapi')
itt_flags = itt_prefix == '' ? [] : ['-isystem', itt_prefix / 'include']
ittnotify = cc.find_library('ittnotify', static: true, required: get_option('itt'),
  dirs: itt_prefix == '' ? [] : [itt_prefix / 'lib', itt_prefix / 'lib64'])

part_sources = []
if ittnotify.found() and cc.has_header('ittnotify.h', args: itt_flags, required: get_option('itt'))
  part_sources = files('bridge.c')
endif
part_settings = {
  'include_directories': includes,
  'c_args': itt_flags,
  'dependencies': [ittnotify, dependency('threads'), cc.find_library('dl')],
  'link_args': ['-Wl,--exclude-libs,ALL'],
  'gnu_symbol_visibility': 'hidden',
}
