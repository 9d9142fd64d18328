shim_sources += files(
  'itt.c',
)
subdir('heap')
subdir('metrics')
subdir('sampling')
subdir('timeline')
