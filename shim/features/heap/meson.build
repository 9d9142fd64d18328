shim_sources += files(
  'blocks.c',
  'byte_sampler.c',
  'heap.c',
  'lock.c',
  'runtimes.c',
)
