/* Opening and closing frames in any state: what the fast paths of hot.h leave out. */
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

/* NULL if the stack can't grow: the call is then only counted. */
struct frame *frames_open(struct thread *thread, struct identity identity, struct origin origin);
bool frames_make_room(struct track *track); /* For one more. */
/* Closes the frames above `kept`, and any span that was waiting for that. */
void frames_close_above(struct thread *thread, const struct frame *kept);
/* Moves the top frame to the node for this tag. */
void frames_retag(struct thread *thread, struct identity identity);

void frames_interrupt(struct track *track, uint64_t flags);
void frames_give_nodes(struct track *track);
void frames_publish_current(struct track *track);
void frames_reopen(struct thread *thread, uint64_t now);

static inline uint64_t frame_key(const struct frame *frame)
{
    return frame->key & ~FRAME_SPECIAL;
}

#endif
