/*
 * The calls of retired functions, in nodes under [any caller] in each thread's own tree. A hash
 * table behind the thread's state leads to them. stub.c holds the same lookup in machine code.
 */
#ifndef SHIM_CORE_ADAPTIVE_COUNTS_H
#define SHIM_CORE_ADAPTIVE_COUNTS_H

#include "shim/core/thread.h"

struct counter {
    uintptr_t function;
    uint64_t *calls;
};

enum {
    COUNTERS_OFFSET = 1024, /* From the thread's state. */
    /* Picks the table's byte offset from a function's address, as functions are aligned to 16. */
    COUNTERS_MASK = 0xfff0,
    /* A search never wraps around: it ends at the last counter, which stays empty. */
    COUNTERS_SIZE = COUNTERS_MASK + 4096
};

_Static_assert(sizeof(struct thread) <= COUNTERS_OFFSET, "the counters follow the thread's state");

/* The function's counter, or the empty one at which the search ended. */
ALWAYS_INLINE struct counter *counts_find(struct thread *thread, uintptr_t function)
{
    struct counter *counter =
        (struct counter *)((char *)thread + COUNTERS_OFFSET + (function & COUNTERS_MASK));
    while (counter->function != function && counter->function)
        counter++;
    return counter;
}

/* False at the thread's first call of the function. */
ALWAYS_INLINE bool counts_add_fast(struct thread *thread, uintptr_t function)
{
    struct counter *counter = counts_find(thread, function);
    if (counter->function)
        ++*counter->calls;
    return counter->function;
}

void counts_add(struct thread *thread, uintptr_t function);
struct live_node *counts_node(struct track *track, uintptr_t function);
/* The same for a function that the thread is not running, whose module must not be read. */
struct live_node *counts_node_like(struct track *track, const struct live_node *model);
/* Empties the table if the thread has a new tree, or addresses have passed to another module. */
void counts_catch_up(struct thread *thread);

#endif
