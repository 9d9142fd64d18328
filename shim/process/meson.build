shim_sources += files(
  'finish.c',
  'fork.c',
  'other_threads.c',
  'process.c',
  'seal.c',
  'snapshot.c',
)
