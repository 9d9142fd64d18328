shim_sources += files(
  'allocations.c',
  'counters.c',
  'file_names.c',
  'io.c',
  'latency.c',
  'metrics.c',
  'mpi.c',
  'usage.c',
  'waiter_slots.c',
  'waits.c',
  'wrapped_calls.c',
)
