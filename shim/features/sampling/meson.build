shim_sources += files(
  'blocked.c',
  'frame_pointer.c',
  'off_cpu.c',
  'peek.c',
  'rule.c',
  'sampler.c',
  'sampling.c',
  'stack.c',
  'timer.c',
  'unwinder.c',
  'watcher.c',
)
