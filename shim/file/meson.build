shim_sources += files(
  'arena.c',
  'intern.c',
  'launcher.c',
  'notes.c',
  'output.c',
  'state.c',
  'writer.c',
)
