#ifndef REPORT_READ_LIVE_TREE_H
#define REPORT_READ_LIVE_TREE_H

#include "report/read/live/reading.h"

/* The time since a tree's last event, which no hook has charged yet. */
struct remainder {
    uint64_t ticks, wait_ticks;
    bool estimated;
};

/* Fills reading->thread from reading->tree. */
void tree_read(struct reading *reading, struct remainder remainder);
/* Removes the nodes that have nothing to show, and sums the totals. */
void tree_tidy(struct thread *thread);

/* Passes NODE_LOWER_BOUND up to callers, whose totals lack the same calls. */
void tree_spread_lower_bounds(const struct profile *profile, struct thread *thread);

#endif
