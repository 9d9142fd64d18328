/*
 * Opens and closes the frames of regions, tasks and their waits. As in record.h, the common case is
 * inlined; but here a frame's node need not be a child of the top frame's. The thread is entered.
 */
#ifndef SHIM_FEATURES_OPENMP_FRAMES_H
#define SHIM_FEATURES_OPENMP_FRAMES_H

#include "shim/core/record.h"

ALWAYS_INLINE bool is_plain(const struct thread *thread)
{
    return thread->fast_path <= PATH_ADAPTIVE && !call_followers[0] &&
           thread_is_recording(thread) && !thread->track->unstacked;
}

ALWAYS_INLINE struct identity identity_of(const struct treeprof_site *site)
{
    return untagged(live_key(LIVE_NODE_SPAN, (uintptr_t)site, 0));
}

ALWAYS_INLINE struct origin origin_at(const struct thread *thread, uintptr_t sp, uintptr_t pc)
{
    return (struct origin){thread->track->top->sp, {sp}, pc};
}

enum opening {
    OPEN_NOW,
    OPEN_WITH_PARENT /* Which has only just been opened, so the clock need not be read. */
};

/* NULL if the stack can't grow. */
ALWAYS_INLINE struct frame *open_span(struct thread *thread, struct live_node *parent,
                                      const struct treeprof_site *site, struct origin origin,
                                      enum opening when)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    struct identity identity = identity_of(site);
    struct live_node *node = is_plain(thread) && parent ? tree_find(track, parent, identity) : NULL;
    if (unlikely(!node || node->flags & LIVE_NODE_FLAT ||
                 !frame_prepare(track, top, identity.key, origin)))
        return frames_open_detached(thread, parent, identity, origin);
    uint64_t now = !thread->timed     ? 0
                   : when == OPEN_NOW ? clock_ticks_fast()
                                      : track->tree->last_ticks;
    if (now && unlikely(!record_time(track->tree, track->tree->current, now)))
        return frames_open_detached(thread, parent, identity, origin);
    top[1].start = now;
    top[1].tag = 0;
    top[1].span_id = ++track->last_span_id;
    node->calls++;
    frame_push(track, top, node);
    return top + 1;
}

/* As frames_close_above. */
ALWAYS_INLINE void close_above(struct thread *thread, const struct frame *kept)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    if (top == kept && !(frame_flags(kept) & FRAME_ENDED))
        return;
    bool is_simple = top == kept + 1 && is_plain(thread) && top->node && kept->node &&
                     live_key_kind(top->key) == LIVE_NODE_SPAN &&
                     !(frame_flags(top) & ~(uint64_t)(FRAME_OUTLINED | FRAME_TASK)) &&
                     !(frame_flags(kept) & FRAME_ENDED);
    if (!is_simple || !record_exit(thread, thread->timed ? PATH_EXACT : PATH_COUNT, top))
        frames_close_above(thread, kept);
}

#endif
