shim_sources += files(
  'blocked.c',
  'frame_pointer.c',
  'off_cpu.c',
  'perf_clock.c',
  'sampler.c',
  'sampling.c',
  'stack.c',
  'timer.c',
  'watcher.c',
)
