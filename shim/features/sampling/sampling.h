/* What the rest of the shim, and the preloaded wrappers, tell the sampler. */
#ifndef SHIM_FEATURES_SAMPLING_SAMPLING_H
#define SHIM_FEATURES_SAMPLING_SAMPLING_H

#include "shim/os/system.h"

struct live_node;
struct thread;

/*
 * For every allocation of the program, with the thread not entered. Does nothing unless allocations
 * are sampled, or if the shim is at work on this thread. Leaves errno alone.
 */
void sampling_on_allocation(size_t bytes);

/*
 * With the thread entered: the node for the calling stack, with no sample added. NULL without
 * --sample, or without memory.
 */
struct live_node *sampling_node_here(struct thread *thread);

/*
 * With the thread entered, at the end of a wait that lasted `ticks`. A thread that waits by
 * yielding uses too little CPU time for a sample, so its time in the run queue would go to the code
 * after.
 */
void sampling_charge_queued(struct thread *thread, struct live_node *node, uint64_t ticks);

void sampling_before_exec(void);
/* Around a change of RLIMIT_SIGPENDING. A perf event's signal beyond it would end the program. */
void sampling_before_signal_limit(void);
void sampling_after_signal_limit(void);

#endif
