/* The threads that the shim knows: their start, their names and their end. */
#ifndef SHIM_ROSTER_H
#define SHIM_ROSTER_H

#include "shim/thread.h"

void roster_prepare(void); /* In the constructor. */
void roster_start(void);   /* With each new profile. */
/* Gives the calling thread its state and a tree, with its gate closed. Needs signals blocked. */
struct thread *roster_join(uintptr_t sp);
/* Recycles the ended threads that are really gone. */
void roster_reap(void);
/* Returns once every hook that had read the old epoch is over, or after about a second. */
void roster_wait_for_hooks(void);
void roster_read_name(uint32_t tid, struct live_tree *tree);
void roster_rename(pthread_t handle, const char *name);

#endif
