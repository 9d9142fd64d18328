/* Bounded memory for any number of threads and fibers: ended ones merge by name. */
#ifndef SHIM_CORE_RECYCLE_H
#define SHIM_CORE_RECYCLE_H

#include "shim/core/tree.h"

void recycle_start(void); /* With each new profile. */
/* Needs signals blocked. False if it is held for long: the caller then does without. */
bool recycle_lock(void);
void recycle_unlock(void);

/* Under the lock: keeps or merges the tree of a track that nothing runs on any more. */
void recycle_track(struct track *track);
/* Gives the track an empty tree whose time starts at `now`. A thread has no `fiber_name`. */
bool recycle_start_tree(struct track *track, const char *fiber_name, uint64_t now);

#endif
