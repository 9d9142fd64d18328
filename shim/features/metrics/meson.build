shim_sources += files(
  'allocations.c',
  'counters.c',
  'metrics.c',
  'usage.c',
  'waiter_slots.c',
  'waits.c',
)
