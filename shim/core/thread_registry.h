/* The threads that the shim knows: their start, their names and their end. */
#ifndef SHIM_CORE_THREAD_REGISTRY_H
#define SHIM_CORE_THREAD_REGISTRY_H

#include "shim/core/thread.h"

/* Makes the key whose destructor tells of a thread's end. It must be among the process's first. */
void thread_registry_take_key(void);
/* For a task that is gone without running that destructor. It ends at its last event. */
void thread_registry_abandon(struct thread *thread);
void thread_registry_start(void); /* With each new profile. */
/* Gives the calling thread its state and a tree, as if by thread_enter. Needs signals blocked. */
struct thread *thread_registry_join(uintptr_t sp);
/* Recycles the ended threads that are really gone. */
void thread_registry_reap(void);
/* Returns once every hook that had read the old epoch is over, or after about a second. */
void thread_registry_wait_for_hooks(void);
void thread_registry_read_name(uint32_t tid, struct live_tree *tree);
void thread_registry_rename(pthread_t handle, const char *name);

#endif
