shim_sources += files(
  'itt.c',
)
subdir('heap')
subdir('metrics')
subdir('openmp')
subdir('sampling')
subdir('timeline')
