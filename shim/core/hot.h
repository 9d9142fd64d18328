/* The fast paths. Each changes nothing unless it returns true, and calls nothing. */
#ifndef SHIM_CORE_HOT_H
#define SHIM_CORE_HOT_H

#include "shim/core/feature.h"
#include "shim/core/frames.h"
#include "shim/os/clock.h"

/* Of a frame that was opened while nothing was recorded. */
#define FRAME_IDLE (FRAME_UNCOUNTED | FRAME_PARTIAL)

ALWAYS_INLINE void node_note_duration(struct live_node *node, uint64_t ticks)
{
    if (unlikely(ticks < node->min_ticks))
        node->min_ticks = ticks;
    if (unlikely(ticks > node->max_ticks))
        node->max_ticks = ticks;
}

ALWAYS_INLINE bool hot_charge(struct live_tree *tree, struct live_node *node, uint64_t now)
{
    uint64_t gap = now - tree->last_ticks;
    if (unlikely(gap > tick_clock.gap_ticks))
        return false;
    tree->last_ticks = now;
    IN_ORDER();
    node->self_ticks += gap;
    return true;
}

/* Fills the next frame before it is known to be needed, which frees the registers. */
ALWAYS_INLINE bool hot_prepare(struct track *track, struct frame *top, uint64_t key,
                               struct origin origin)
{
    if (unlikely(top == track->last))
        return false;
    top[1].key = key;
    top[1].sp = origin.sp;
    top[1].call_site = origin.call_site;
    top[1].pc = origin.pc;
    IN_ORDER();
    return true;
}

ALWAYS_INLINE void hot_push(struct track *track, struct frame *top, struct live_node *node)
{
    top[1].node = node;
    IN_ORDER();
    track->top = top + 1;
    track->tree->current = node;
}

ALWAYS_INLINE bool hot_call(struct track *track, struct frame *top, struct live_node *node,
                            bool timed)
{
    if (timed) {
        top[1].node = node;
        IN_ORDER();
        uint64_t now = top[1].start = read_counter();
        if (!hot_charge(track->tree, top->node, now))
            return false;
        node = top[1].node;
    }
    node->calls++;
    hot_push(track, top, node);
    return true;
}

ALWAYS_INLINE bool hot_open(struct track *track, struct identity identity, struct origin origin,
                            bool timed)
{
    struct frame *top = track->top;
    if (!hot_prepare(track, top, identity.key, origin))
        return false;
    struct live_node *node = tree_find(track, top->node, identity);
    return likely(node) && hot_call(track, top, node, timed);
}

/* Needs room for a frame. The id that ends it. */
ALWAYS_INLINE uint64_t hot_suppress(struct track *track, uintptr_t sp, uintptr_t pc)
{
    struct frame *top = track->top;
    hot_prepare(track, top, live_key(LIVE_NODE_MARKER, 0, 0) | FRAME_SPECIAL,
                (struct origin){top->sp, {sp}, pc});
    top[1].node = top->node;
    top[1].flags = FRAME_SUPPRESSING;
    top[1].span_id = ++track->last_span_id;
    IN_ORDER();
    track->top = top + 1;
    track->suppressed++;
    return top[1].span_id;
}

ALWAYS_INLINE void hot_pop(struct track *track, struct frame *top)
{
    track->top = top - 1;
    track->tree->current = top[-1].node;
}

ALWAYS_INLINE bool hot_close(struct thread *thread, struct frame *top, enum fast_path path)
{
    struct track *track = thread->track;
    if (path != PATH_COUNT) {
        uint64_t now = read_counter();
        if (!hot_charge(track->tree, top->node, now))
            return false;
        node_note_duration(top->node, now - top->start);
        if (path == PATH_FOLLOWED)
            FEATURES_IN(call_followers, closed, thread, top, now);
    }
    hot_pop(track, top);
    return true;
}

ALWAYS_INLINE void run_after_hook(void)
{
    void (*function)(void) = after_hook;
    if (unlikely(function)) {
        after_hook = NULL;
        function();
    }
}

#endif
