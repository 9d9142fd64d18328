shim_sources += files(
  'finish.c',
  'other_threads.c',
  'process.c',
  'seal.c',
  'snapshot.c',
)
