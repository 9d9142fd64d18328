/*
 * A child that clone() makes with CLONE_VM, and no thread-local storage of its own, has the same
 * `this_thread` as the thread that made it. While such a child lives, that variable is NULL. Every
 * event then takes the slow path, which asks the kernel who is calling.
 */
#ifndef SHIM_CORE_CLONES_H
#define SHIM_CORE_CLONES_H

#include "shim/core/thread.h"

struct clone {
    struct clone *next;
    uint32_t is_alive; /* A word that the kernel can clear when the child exits or calls exec. */
    uint32_t tid;
    bool records;
    struct thread *thread;
};

/*
 * Before the child is made, with signals blocked. It may record only if its parent is suspended
 * meanwhile, as features keep thread-local state too. NULL without memory.
 */
struct clone *clone_add(bool records);
/* The child's first step. */
void clone_started(struct clone *clone);
/* In the parent, if there is no child after all, or one that suspended it is gone. */
void clone_remove(struct clone *clone);

/* Where the calling task's state is kept: normally in this_thread. NULL if it may have none. */
struct thread **clones_thread_place(void);
/* For the slow path: gives the thread its fast paths back if the children are gone. */
void clones_check_ended(void);

/* Before a fork. In the child, only the thread that made the clones keeps its open calls. */
void clones_before_fork(void);

#endif
