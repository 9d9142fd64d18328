shim_sources += files(
  'api.c',
  'clone.c',
  'endings.c',
  'forward.S',
  'hooks.c',
  'jumps.c',
  'loading.c',
  'overhead.c',
  'process_wrappers.c',
  'visit.c',
)
