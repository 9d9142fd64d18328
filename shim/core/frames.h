/* Opening and closing frames in any state: the slow path behind record.h. */
#ifndef SHIM_CORE_FRAMES_H
#define SHIM_CORE_FRAMES_H

#include "shim/core/thread.h"

/* Where a call or span begins, as in struct frame. */
struct origin {
    uintptr_t sp;
    union {
        uintptr_t call_site, span_sp;
    };
    uintptr_t pc;
};

/* Fills the next frame early, which frees the registers that hold `origin`. False without room. */
ALWAYS_INLINE bool frame_prepare(struct track *track, struct frame *top, uint64_t key,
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

/* NULL if the stack can't grow: the call is then only counted. */
struct frame *frames_open(struct thread *thread, struct identity identity, struct origin origin);
/* The same, with its node below `parent` instead of the top frame's node. */
struct frame *frames_open_below(struct thread *thread, struct live_node *parent,
                                struct identity identity, struct origin origin);
/* The same for a `parent` that need not lie below the top frame's node. */
struct frame *frames_open_detached(struct thread *thread, struct live_node *parent,
                                   struct identity identity, struct origin origin);
bool frames_make_room(struct track *track); /* For one more. */
/* As frames_close_above, at a time up to which the tree has been charged; or now, for 0. */
void frames_close_at(struct thread *thread, const struct frame *kept, uint64_t now);

/* Closes the frames above `kept`, and any span that was waiting for that. */
static inline void frames_close_above(struct thread *thread, const struct frame *kept)
{
    frames_close_at(thread, kept, 0);
}

/* Moves the top frame to the node for this tag. */
void frames_retag(struct thread *thread, struct identity identity);

/* The node that stands for retired functions which could not be found. Never NULL. */
struct live_node *frames_gap_node(struct track *track, struct live_node *parent);
/* Fills in a frame for retired functions that called `above`. It has no node yet. */
void frames_make_gap(struct track *track, struct frame *gap, const struct frame *above);

/* For catching up with a start or reset: flag, give nodes to, and announce the open frames. */
void frames_interrupt(struct track *track, uint64_t flags);
void frames_give_nodes(struct track *track);
void frames_publish_current(struct track *track);
void frames_reopen(struct thread *thread, uint64_t now);

/* NULL unless it is open. */
static inline struct frame *frames_find_span(struct track *track, uint64_t id)
{
    for (struct frame *frame = track->top; frame > track->frames; frame--)
        if (!frame_is_function(frame) && frame->span_id <= id)
            return frame->span_id == id && !(frame_flags(frame) & FRAME_ENDED) ? frame : NULL;
    return NULL;
}

static inline uint64_t frame_key(const struct frame *frame)
{
    return frame->key & ~FRAME_SPECIAL;
}

#endif
