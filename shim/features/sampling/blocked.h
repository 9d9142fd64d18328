/* The stacks in which threads were seen blocked: see struct live_blocked. */
#ifndef SHIM_FEATURES_SAMPLING_BLOCKED_H
#define SHIM_FEATURES_SAMPLING_BLOCKED_H

#include "format/sampling.h"
#include "shim/features/sampling/stack.h"

/* With each new profile file. */
void blocked_start(void);

/* These two are for the watcher. The innermost frame's record; NULL without memory. */
struct live_blocked *blocked_find(struct live_tree *tree, const struct sample_stack *stack);
void blocked_add(struct live_blocked *blocked, uint64_t ticks);

/* For an ending thread, once it is unwatched: only nodes survive the merging of its tree. */
void blocked_move_into_tree(struct track *track, struct sample_stack *scratch);
/* For a tree that is reused by another thread. */
void blocked_discard(struct live_tree *tree);

#endif
