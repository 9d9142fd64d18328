shim_sources += files(
  'api.c',
  'endings.c',
  'forward.S',
  'hooks.c',
  'jumps.c',
  'overhead.c',
  'process_wrappers.c',
  'visit.c',
)
