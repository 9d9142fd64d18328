# The build folder is a package too, for a treeprof that is not installed: -Dtreeprof_DIR=build/cmake
configure_file(input: 'treeprofConfig.cmake.in', output: 'treeprofConfig.cmake', configuration: {
  'BINDIR': '..',
  'INCLUDEDIR': run_command(relative_path, '--relative-to', meson.current_build_dir(),
    meson.project_source_root() / 'include', check: true).stdout().strip(),
})

cmakedir = get_option('prefix') / get_option('datadir') / 'cmake/treeprof'
installed = configure_file(input: 'treeprofConfig.cmake.in', output: 'installed.cmake', configuration: {
  'BINDIR': run_command(relative_path, '--relative-to', cmakedir, bindir, check: true).stdout().strip(),
  'INCLUDEDIR': run_command(relative_path, '--relative-to', cmakedir,
    get_option('prefix') / get_option('includedir'), check: true).stdout().strip(),
})
install_data(installed, rename: 'treeprofConfig.cmake', install_dir: cmakedir)

configure_file(input: 'treeprofConfigVersion.cmake.in', output: 'treeprofConfigVersion.cmake',
  configuration: {'VERSION': meson.project_version(), 'MAJOR': meson.project_version().split('.')[0]},
  install_dir: cmakedir)
foreach file : ['instrument.cmake', 'add_test.cmake', 'run_test.cmake.in']
  configure_file(input: file, output: file, copy: true, install_dir: cmakedir)
endforeach
