/* An OpenMP worker's paths, and its time between regions: see format/openmp.h. */
#ifndef SHIM_FEATURES_OPENMP_WORKERS_H
#define SHIM_FEATURES_OPENMP_WORKERS_H

#include "shim/core/thread.h"

struct openmp_region;

void workers_start(void); /* With each new profile. */
void worker_thread_started(struct thread *thread);

/* The node of this thread's tree for a path of another's. Never NULL. */
struct live_node *worker_copy_path(struct thread *thread, const struct live_node *model);

/*
 * The two top frames, a region and its barrier, stay open until workers_release. Meanwhile the
 * thread is parked: each of its events first asks openmp_settle whether they have ended.
 */
void worker_park(struct thread *thread, const struct openmp_region *region);
void workers_release(const struct thread *thread, const struct openmp_region *region);
/* Ends the thread's wait or idleness now. */
void worker_wake(struct thread *thread);

/* For the sampler's own thread: the node of a parked thread whose region is over; else NULL. */
struct live_node *worker_idle_node(const struct thread *thread);

#endif
