/*
 * The fast path of a call or span: its node exists, and the last event was a moment ago. If one of
 * these returns false, it has recorded nothing, and frames.h does the work.
 */
#ifndef SHIM_CORE_RECORD_H
#define SHIM_CORE_RECORD_H

#include "shim/core/deferred.h"
#include "shim/core/feature.h"
#include "shim/core/frames.h"
#include "shim/os/clock.h"

/* False after a long gap, in which the thread may have waited. */
ALWAYS_INLINE bool record_time(struct live_tree *tree, struct live_node *node, uint64_t now)
{
    uint64_t gap = now - tree->last_ticks;
    if (unlikely(gap > tick_clock.gap_ticks))
        return false;
    tree->last_ticks = now;
    IN_ORDER();
    node->self_ticks += gap;
    return true;
}

ALWAYS_INLINE void frame_push(struct track *track, struct frame *top, struct live_node *node)
{
    top[1].node = node;
    IN_ORDER();
    track->top = top + 1;
    track->tree->current = node;
}

ALWAYS_INLINE void frame_pop(struct track *track, struct frame *top)
{
    track->top = top - 1;
    track->tree->current = top[-1].node;
}

/* Counts the call and opens its frame. Telling the call_followers is left to the caller. */
ALWAYS_INLINE bool record_enter(struct thread *thread, uint64_t path, struct identity identity,
                                struct origin origin, enum search search)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (!frame_prepare(track, top, identity.key, origin))
        return false;
    struct live_node *node = tree_search(track, top->node, identity, search);
    if (unlikely(!node))
        return false;
    if (path != PATH_COUNT) {
        top[1].node = node; /* Parked here, it needs no register during the clock read. */
        IN_ORDER();
        top[1].start = clock_ticks_fast();
        if (!record_time(track->tree, top->node, top[1].start))
            return false;
        node = top[1].node;
    }
    node->calls++;
    frame_push(track, top, node);
    return true;
}

/* The first half of record_exit, for a caller that has work to do before frame_pop. */
ALWAYS_INLINE bool record_duration(struct track *track, const struct frame *top, uint64_t now)
{
    if (!record_time(track->tree, top->node, now))
        return false;
    node_note_duration(top->node, now - top->start);
    return true;
}

/* Closes the top frame. Not for PATH_FOLLOWED. */
ALWAYS_INLINE bool record_exit(struct thread *thread, uint64_t path, struct frame *top)
{
    struct track *track = thread->track;
    if (path != PATH_COUNT && !record_duration(track, top, clock_ticks_fast()))
        return false;
    frame_pop(track, top);
    return true;
}

#endif
