/* A tree for each coroutine: those of makecontext, and those that treeprof.h is told about. */
#ifndef SHIM_CORE_FIBERS_H
#define SHIM_CORE_FIBERS_H

#include "shim/core/thread.h"

void fibers_start(void); /* After a fork. */

treeprof_fiber *fiber_create(const char *name);
void fiber_switch(treeprof_fiber *fiber);
void fiber_destroy(treeprof_fiber *fiber);

void fibers_add_stack(uintptr_t low, size_t size);
/* Call before any jump. Until then, the thread is known to be on its own stack. */
void fibers_expect_jump(void);
/* The thread is about to go on at `target`, perhaps on another stack. */
void fibers_jump(struct thread *thread, uintptr_t from, uintptr_t target);
void fibers_after_return(struct thread *thread, uintptr_t sp);
/* For a thread that is new, or that was running `inherited` when it forked. */
void fibers_adopt(struct thread *thread, struct track *inherited, uintptr_t sp);
void fibers_leave(struct thread *thread);
bool fibers_exist(void);

/* A coroutine that returns to its uc_link passes through no wrapper: only the stack tells. */
static inline void fibers_follow_return(struct thread *thread, uintptr_t sp)
{
    /* Its root frame has a stack pointer of 0, which sends the next event to the slow path. */
    if (unlikely(!thread->track->top->sp))
        fibers_after_return(thread, sp);
}

#endif
