shim_sources += files(
  'itt.c',
)
subdir('metrics')
subdir('sampling')
subdir('timeline')
