/* How a live file stores contention: as amounts of the nodes that waited for a lock or held it. */
#ifndef FORMAT_LOCKS_H
#define FORMAT_LOCKS_H

#include "format/live.h"

enum lock_type {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_SEMAPHORE,
    LOCK_IDLE, /* No lock: a condition, a join or a barrier. Has only LOCK_BLOCKED. */
    LOCK_TYPES
};

enum lock_figure {
    LOCK_WAITS,
    LOCK_WAIT_NS,
    LOCK_HELD_WAITS, /* Threads that were waiting when this path released the lock. */
    LOCK_HELD_WAIT_NS,
    /* During a wait: up to when it has been charged, on the recording clock, plus one. */
    LOCK_BLOCKED,
    LOCK_FIGURES,
    LOCK_FIGURE_ROOM = 8
};

/* The address of all the locks of a node that has too many to tell apart. */
#define LOCK_OTHERS 0U

static inline uint64_t lock_amount_kind(enum lock_type type, enum lock_figure figure)
{
    return LIVE_AMOUNT_LOCK + (uint64_t)type * LOCK_FIGURE_ROOM + figure;
}

static inline uint64_t lock_amount_type(uint64_t kind)
{
    return (kind - LIVE_AMOUNT_LOCK) / LOCK_FIGURE_ROOM;
}

static inline uint64_t lock_amount_figure(uint64_t kind)
{
    return (kind - LIVE_AMOUNT_LOCK) % LOCK_FIGURE_ROOM;
}

#endif
