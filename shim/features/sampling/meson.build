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
  'unwind_expression.c',
  'unwinder.c',
  'watcher.c',
)
