/*
 * Retired functions have no frames, so the top frame need not be the true caller. These unwind the
 * stack as far as that frame, and give the functions between their nodes.
 */
#ifndef SHIM_CORE_ADAPTIVE_CALLERS_H
#define SHIM_CORE_ADAPTIVE_CALLERS_H

#include "shim/core/adaptive/adaptive.h"

/* For a function's entry hook. Closes dead frames as repair_before_call does. */
struct live_node *callers_of_call(struct thread *thread, uintptr_t function, struct origin origin);
/*
 * The node of the function or span that has called the shim, from `pc` if that is not 0. NULL if
 * the top frame has none.
 */
struct live_node *callers_search(struct thread *thread, uintptr_t pc);

static inline struct live_node *callers_node_from(struct thread *thread, uintptr_t pc)
{
    return adaptive_has_retired() ? callers_search(thread, pc) : thread->track->top->node;
}

/* As the tree's current node, which is never NULL. */
static inline struct live_node *callers_current(struct thread *thread)
{
    struct live_node *node = adaptive_has_retired() ? callers_search(thread, 0) : NULL;
    return node ? node : thread->track->tree->current;
}

/* Whether the top frame is sure to be what called the shim from `pc`. */
ALWAYS_INLINE bool callers_are_known(uintptr_t pc)
{
    return !adaptive_has_retired() || adaptive_is_top_frames_code(pc);
}

#endif
