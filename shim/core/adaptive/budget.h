/*
 * Which functions to retire. The hooks may take a small share of the CPU time. Past that, the
 * function whose hooks cost most is retired, then the next, until the rest fit.
 */
#ifndef SHIM_CORE_ADAPTIVE_BUDGET_H
#define SHIM_CORE_ADAPTIVE_BUDGET_H

#include "shim/core/adaptive/adaptive.h"

void budget_start(void); /* With each new profile. */
void budget_take_sample(struct thread *thread, const struct frame *frame, uint64_t cost_ticks);

/* After a timed call has been closed. Hook costs are sampled, as threads must not share a sum. */
ALWAYS_INLINE void budget_charge(struct thread *thread, const struct frame *frame,
                                 uint64_t exit_ticks)
{
    uint64_t cost_ticks = adaptive->call_ticks + frame->entry_ticks + exit_ticks;
    thread->budget.until_sample -= (int64_t)cost_ticks;
    if (unlikely(thread->budget.until_sample < 0))
        budget_take_sample(thread, frame, cost_ticks);
}

/* What a hook's slow path has cost, if it began at `start`. A preemption is left out. */
uint64_t budget_ticks_since(uint64_t start);
/* A function that waits is kept, as samples can't give a wait back to it. NULL credits none. */
void budget_note_wait(struct thread *thread, const struct live_node *node, uint64_t wait_ticks);

#endif
