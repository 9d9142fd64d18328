/*
 * OpenMP in the live file. A region or task is a LIVE_NODE_SPAN node whose site has the flag
 * LIVE_SITE_REGION. The site's name is the directive, such as `parallel`, and its file is clang's
 * `;file;function;line;column;;`, or empty. A worker's tree has a copy, with no calls, of the path
 * that began the region.
 *
 * A worker that has run a region's code stays in the barrier's leaf, and has no event when the
 * region ends. The thread that began the region tells it when that was, in live_tree.region_end.
 * The time since then is LIVE_MARKER_IDLE's.
 */
#ifndef FORMAT_OPENMP_H
#define FORMAT_OPENMP_H

#include "format/control.h"

/* In live_tree.region_end, with an address that stands for the region: it has yet to end. */
#define REGION_RUNNING (1ULL << 63)

/* When the region in which the tree's thread waits ended, on the recording clock. Else 0. */
static inline uint64_t region_ended_at(const struct live_tree *tree)
{
    uint64_t end = __atomic_load_n(&tree->region_end, __ATOMIC_ACQUIRE);
    return end & REGION_RUNNING ? 0 : end;
}

/* The same on the tick clock, as the tree's last event saw that, and no earlier than this event. */
static inline uint64_t region_end_ticks(const struct live_tree *tree)
{
    uint64_t ticks = region_ended_at(tree) + tree->stopped_ticks_seen;
    return ticks > tree->last_ticks ? ticks : tree->last_ticks;
}

#endif
