/* How a live file stores contention: as amounts of the nodes that waited for a lock or held it. */
#ifndef FORMAT_LOCKS_H
#define FORMAT_LOCKS_H

#include "format/live.h"

#include <stdbool.h>

enum lock_type {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_SEMAPHORE,
    /* From here on there is no lock to hold, and a thread that ends the wait is its waker. */
    LOCK_IDLE, /* Only in files of release 1.0: any of the next three, with only LOCK_BLOCKED. */
    LOCK_CONDITION,
    LOCK_JOIN, /* The address is the pthread_t. */
    LOCK_BARRIER,
    LOCK_TYPES
};

enum lock_figure {
    LOCK_WAITS,
    LOCK_WAIT_NS,
    LOCK_HELD_WAITS, /* Threads that were waiting when this path released or woke them. */
    LOCK_HELD_WAIT_NS,
    /* During a wait: up to when it has been charged, on the recording clock, plus one. */
    LOCK_BLOCKED,
    LOCK_FIRST_USE, /* Not 0 if no path waited for this lock before this one did. */
    LOCK_FIGURES,
    LOCK_FIGURE_ROOM = 8
};

/* The address of all the locks of a node that has too many to tell apart. */
#define LOCK_OTHERS 0U

static inline bool lock_is_idle(uint64_t type)
{
    return type >= LOCK_IDLE;
}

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
