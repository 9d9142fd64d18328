/*
 * What recording costs beyond a plain timed call, whose cost readers work out from its count.
 * Work of unknown length is timed, now and then, and charged for the times in between too.
 */
#ifndef SHIM_CORE_COST_H
#define SHIM_CORE_COST_H

#include "shim/core/tree.h"

/* One for each thread. */
struct cost_meter {
    uint64_t untimed_ticks; /* cost_figures' while the thread's time is recorded; else 0. */
    uint64_t started;       /* When the work that is being timed began, or 0. */
    int32_t skips;          /* Pieces of work before the next timed one. */
    uint32_t weight;        /* How many that one stands for, less one. */
    uint32_t timed_pieces;
};

/* Measured at the start. */
extern struct cost_figures {
    uint64_t untimed_ticks; /* Of a call that is only counted. */
    uint64_t clock_ticks;   /* Of a read of the clock. */
} cost_figures;

struct thread;
void cost_start_timing(struct thread *thread);
void cost_finish_timing(struct thread *thread);
/* The same for the work since the call that has just begun or ended. */
void cost_time_followers(struct thread *thread);

ALWAYS_INLINE bool cost_is_due(struct cost_meter *meter)
{
    return unlikely(--meter->skips < 0);
}

/* Work that is too short to be timed, in quarters of a call that is only counted. */
enum short_work {
    WORK_COUNTER = 3,
    WORK_UNTIMED_ENTRY = 4,
    WORK_NUMBER_TAG = 4,
    WORK_STRING_TAG = 10,
    WORK_WRAPPER = 4, /* Of a wrapped call, beyond a timed call's. */
    /* That much more beside a system call, where the processor overlaps none of the work. */
    WORK_AT_SYSTEM_CALL = 11
};

ALWAYS_INLINE void cost_add(const struct cost_meter *meter, struct live_node *node,
                            enum short_work work)
{
    node->slow_ticks += meter->untimed_ticks * work / 4;
}

#endif
