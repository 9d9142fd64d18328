shim_sources += files(
  'itt.c',
  'reader.c',
)
subdir('metrics')
subdir('sampling')
subdir('timeline')
