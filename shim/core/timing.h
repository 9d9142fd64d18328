/* Charging the time between two events to a node, and telling CPU time from wait. */
#ifndef SHIM_CORE_TIMING_H
#define SHIM_CORE_TIMING_H

#include "shim/core/thread.h"

/* Charges the time since the last event to the current node. Returns now, or 0 if untimed. */
uint64_t timing_charge(struct thread *thread);
/* The same straight after slow work of the shim's own, which is noted as overhead. */
uint64_t timing_charge_overhead(struct thread *thread);
/* Charges only the time up to `until`, for a wait that spins first and then sleeps. */
uint64_t timing_charge_until(struct thread *thread, uint64_t until);
/* Reads the CPU clock. Moves `now` past the read, and returns the wait since the last event. */
uint64_t timing_measure_wait(struct thread *thread, uint64_t *now);
void timing_add(struct thread *thread, struct live_node *node, uint64_t ticks, uint64_t wait);
/* Leaves this much time out of the length of every open call. */
void timing_shift_frames(struct track *track, uint64_t ticks);
void timing_start(struct thread *thread);

#endif
