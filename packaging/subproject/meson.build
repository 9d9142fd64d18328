# A copy, as include/ also holds private folders, which could hide another project's headers.
configure_file(input: '../../include/treeprof.h', output: 'treeprof.h', copy: true)
treeprof_dep = declare_dependency(include_directories: '.', version: meson.project_version())
meson.override_dependency('treeprof', treeprof_dep)
