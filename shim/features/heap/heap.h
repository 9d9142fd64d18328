/* `--with heap`: which path holds each block, from its allocation to its free. */
#ifndef SHIM_FEATURES_HEAP_HEAP_H
#define SHIM_FEATURES_HEAP_HEAP_H

#include "shim/core/thread.h"
#include "shim/features/heap/blocks.h"

/* With the thread entered and recording. */
void heap_add(struct thread *thread, struct live_node *node, struct block *block, uintptr_t caller);
/* With the thread not entered, after a change: keeps the timeline's counter track up to date. */
void heap_update_timeline(void);

#endif
