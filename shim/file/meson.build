shim_sources += files(
  'arena.c',
  'intern.c',
  'notes.c',
  'output.c',
  'state.c',
)
