/*
 * The thread that samples time off the CPU. A signal would cut poll and nanosleep short, so it
 * reads where each thread is blocked from /proc, and walks that stack from outside.
 */
#ifndef SHIM_FEATURES_SAMPLING_WATCHER_H
#define SHIM_FEATURES_SAMPLING_WATCHER_H

#include "shim/features/sampling/sampler.h"

/* These two are for the watched thread, with itself entered. */
void watch_begin(struct sampler *sampler, struct thread *thread);
void watch_end(struct sampler *sampler);

/* Starts the thread unless it runs. Uses libc, with no thread entered. */
void watcher_start(void);
uint64_t watcher_cpu_ns(void);
/* In a forked child, which has no watcher. */
void watcher_forget_parent(void);
/* True in the watcher, which is itself never sampled. */
bool watcher_is_calling(void);

#endif
