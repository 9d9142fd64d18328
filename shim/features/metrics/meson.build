shim_sources += files(
  'allocations.c',
  'counters.c',
  'latency.c',
  'metrics.c',
  'usage.c',
  'waiter_slots.c',
  'waits.c',
)
