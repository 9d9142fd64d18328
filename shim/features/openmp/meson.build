shim_sources += files(
  'regions.c',
  'workers.c',
)
