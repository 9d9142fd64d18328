/*
 * A thread's time off the CPU, which is its wall time less its CPU time. Its own samples and the
 * watcher both take from it, so that each nanosecond goes to one path.
 */
#ifndef SHIM_FEATURES_SAMPLING_OFF_CPU_H
#define SHIM_FEATURES_SAMPLING_OFF_CPU_H

#include "shim/os/system.h"

struct off_cpu {
    int64_t taken_ns;                  /* How far wall time less CPU time has been handed out. */
    uint64_t queue_ns, queue_taken_ns; /* The run queue's part, as the watcher last read it. */
    int64_t sampled_ns;                /* At the thread's own last sample. */
    long sampled_switches;
};

/* These two are for the thread itself. */
void off_cpu_start(struct off_cpu *off);
/*
 * The wait for a CPU since its last sample, which belongs to the code that was preempted. What is
 * beyond `most_ns` stays for the next.
 */
uint64_t off_cpu_take_queued(struct off_cpu *off, int64_t most_ns);

/* All that is not yet taken. Read the wall clock first, so as never to take too much. */
uint64_t off_cpu_take_rest(struct off_cpu *off, uint64_t monotonic_ns, uint64_t cpu_ns);

#endif
