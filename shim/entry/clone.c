#include "shim/entry/clone.h"

#include "shim/core/clones.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/lookup.h"
#include "shim/process/fork.h"

#include <sched.h>
#include <stdarg.h>

/* Lies at the top of the child's stack, since the parent's frame may be gone when it is read. */
struct start {
    _Alignas(16) int (*function)(void *);
    void *argument;
    struct clone *clone;
    int flags;
};

struct clone_request {
    struct start start;
    char *stack;
    void *parent_tid, *storage, *child_tid;
};

DECLARE_NEXT(clone)

void clone_prepare(void)
{
    PREPARE_NEXT(clone)
}

/* The open calls stay the child's path, wherever its stack lies, as it never returns to them. */
static void keep_frames_open(struct track *track)
{
    for (struct frame *frame = track->frames + 1; frame <= track->top; frame++) {
        frame->sp = UINTPTR_MAX;
        if (!frame_is_function(frame))
            frame->span_sp = UINTPTR_MAX;
    }
}

static int run_in_own_memory(void *context)
{
    const struct start *start = context;
    fork_start_child_without_handlers();
    struct thread *thread = thread_current();
    if (thread)
        keep_frames_open(thread->track);
    return start->function(start->argument);
}

static int run_in_shared_memory(void *context)
{
    const struct start *start = context;
    clone_started(start->clone);
    /* The kernel clears only one word for a task, and the program may want that for itself. */
    bool parent_waits = start->flags & CLONE_VFORK;
    bool kernel_tells = !parent_waits && !(start->flags & CLONE_CHILD_CLEARTID);
    if (kernel_tells)
        SYS(SYS_set_tid_address, &start->clone->is_alive);
    int status = start->function(start->argument);
    if (!parent_waits && !kernel_tells) {
        signals_block();
        PUBLISH(start->clone->is_alive, false);
    }
    return status;
}

static int pass_on(const struct clone_request *request, int (*function)(void *), void *stack,
                   void *argument)
{
    return ((__typeof__(&clone))NEXT(clone))(function, stack, request->start.flags, argument,
                                             request->parent_tid, request->storage,
                                             request->child_tid);
}

static int clone_unchanged(const struct clone_request *request)
{
    return pass_on(request, request->start.function, request->stack, request->start.argument);
}

static int clone_through(const struct clone_request *request, int (*first)(void *))
{
    struct start *start = (struct start *)((uintptr_t)request->stack & -_Alignof(struct start)) - 1;
    *start = request->start;
    return pass_on(request, first, start, start);
}

static int clone_sharing_thread(struct clone_request *request)
{
    /* The profile must be the parent's, and the child must not be the one to create it. */
    struct thread *thread = thread_enter(CALLER_SP());
    if (thread && thread->timed)
        note_add(LIVE_NOTE_WARNING,
                 "While a child of clone shared a thread's memory, each hook there made a system "
                 "call. That inflates small functions, and is not in the hooks' stated cost.",
                 NULL);
    if (thread)
        thread_leave(thread);
    bool suspends = request->start.flags & CLONE_VFORK;
    uint64_t mask = signals_block();
    struct clone *clone = request->start.clone = clone_add(suspends && thread);
    signals_restore(mask);
    if (!clone)
        return clone_unchanged(request);
    int child = clone_through(request, run_in_shared_memory);
    if (child < 0 || suspends)
        clone_remove(clone);
    return child;
}

static int clone_own_memory(const struct clone_request *request)
{
    clones_before_fork();
    return clone_through(request, run_in_own_memory);
}

EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    struct clone_request request = {.start = {function, argument, NULL, flags}, .stack = stack};
    va_list rest;
    va_start(rest, argument);
    request.parent_tid = va_arg(rest, void *);
    request.storage = va_arg(rest, void *);
    request.child_tid = va_arg(rest, void *);
    va_end(rest);
    if (!wiped || !function || !stack || flags & CLONE_SETTLS)
        return clone_unchanged(&request);
    return flags & CLONE_VM ? clone_sharing_thread(&request) : clone_own_memory(&request);
}
