shim_sources += files(
  'backlog.c',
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
