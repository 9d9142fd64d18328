/*
 * A cpu-clock perf event that interrupts one thread. POSIX CPU timers fire only on a scheduler
 * tick, so they miss code that runs between ticks; this fires at any moment.
 *
 * It fires only in user mode. A signal that was raised in the kernel would cut a sleep short.
 */
#ifndef SHIM_FEATURES_SAMPLING_PERF_CLOCK_H
#define SHIM_FEATURES_SAMPLING_PERF_CLOCK_H

#include "shim/os/system.h"

/* All zeros is one that is closed. */
struct perf_clock {
    void *mapping;           /* Keeps the event alive with no descriptor. A fork doesn't copy it. */
    uint64_t renewal_cpu_ns; /* It stops soon after the thread's CPU clock reaches this. */
};

/* `cpu_ns` is the calling thread's CPU time. Replaces an open clock. False if refused. */
bool perf_clock_open(struct perf_clock *clock, uint64_t period_ns, uint64_t cpu_ns);
void perf_clock_close(struct perf_clock *clock);

#endif
