#include "shim/entry/jumps.h"

#include "shim/core/deferred.h"
#include "shim/core/fibers.h"
#include "shim/core/repair.h"
#include "shim/entry/forward.h"
#include "shim/file/state.h"
#include "shim/os/extent.h"
#include "shim/os/jump_buffer.h"
#include "shim/os/lookup.h"
#include "shim/os/machine.h"
#include "shim/process/fork.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#define WRAPPED(each)                                                                         \
    each(longjmp) each(_longjmp) each(siglongjmp) each(__longjmp_chk) each(makecontext)       \
        each(setcontext) each(swapcontext) each(vfork) each(_Fork) each(setjmp) each(_setjmp) \
            each(__sigsetjmp)

WRAPPED(DECLARE_NEXT)

static void *startup_begin_catch;

void jumps_prepare(void)
{
    WRAPPED(PREPARE_NEXT)
    jump_buffer_learn((setjmp_function *)NEXT(_setjmp));
    startup_begin_catch = lookup_in_later_modules("__cxa_begin_catch");
}

/* A jump never starts a profile, or a tree for a thread that has recorded nothing. */
static struct thread *enter_if_known(uintptr_t sp)
{
    return thread_current() && process_has_profile() ? thread_enter(sp) : NULL;
}

static void leave(struct thread *thread)
{
    thread_leave(thread);
    run_deferred();
}

/* A handler that jumps out of a hook abandons it. One that jumps within itself does not. */
static void note_jump_from_handler(uintptr_t sp, uintptr_t target)
{
    struct thread *thread = thread_current();
    if (!thread || !hook_is_running(thread->hook_state))
        return;
    stack_t stack = {0};
    SYS(SYS_sigaltstack, NULL, &stack);
    bool stays =
        stack.ss_flags & SS_ONSTACK && thread->hook_state - (uintptr_t)stack.ss_sp >= stack.ss_size
            ? target - (uintptr_t)stack.ss_sp < stack.ss_size
            : target >= sp && target < thread->hook_state;
    if (!stays && !thread->switched_in_hook)
        thread->hook_state = HOOK_STATE_STALE;
}

static void note_jump(uintptr_t sp, const struct __jmp_buf_tag *buffer)
{
    /* An earlier library's constructor may jump before ours has run. */
    jump_buffer_learn((setjmp_function *)NEXT(_setjmp));
    uintptr_t target = jump_buffer_sp(buffer);
    fibers_expect_jump();
    if (!target)
        return; /* The next hook finds the frames that were left, and repairs them. */
    note_jump_from_handler(sp, target);
    struct thread *thread = thread_current() ? thread_enter(sp) : NULL;
    if (thread) {
        fibers_jump(thread, sp, target);
        repair_after_longjmp(thread, target);
        leave(thread);
    }
}

static void note_setjmp(uintptr_t sp)
{
    struct thread *thread = enter_if_known(sp);
    if (thread) {
        repair_note_setjmp(thread->track, sp);
        thread_leave(thread);
    }
}

#define BEFORE_SETJMP(name) \
    BEFORE(name)            \
    {                       \
        note_setjmp(sp);    \
        return NEXT(name);  \
    }

BEFORE_SETJMP(setjmp)
BEFORE_SETJMP(_setjmp)
BEFORE_SETJMP(__sigsetjmp)

#define BEFORE_LONGJMP(name)  \
    BEFORE(name)              \
    {                         \
        note_jump(sp, first); \
        return NEXT(name);    \
    }

BEFORE_LONGJMP(longjmp)
BEFORE_LONGJMP(_longjmp)
BEFORE_LONGJMP(siglongjmp)
BEFORE_LONGJMP(__longjmp_chk)

BEFORE(makecontext)
{
    const ucontext_t *context = first;
    struct thread *thread = enter_if_known(sp);
    if (thread) {
        fibers_follow_return(thread, sp);
        leave(thread);
    }
    fibers_add_stack((uintptr_t)context->uc_stack.ss_sp, context->uc_stack.ss_size);
    return NEXT(makecontext);
}

static void note_context_switch(uintptr_t sp, const ucontext_t *context, bool comes_back)
{
    uintptr_t target = registers_of_context(context).value[REGISTER_SP];
    fibers_expect_jump();
    struct thread *current = thread_current();
    if (comes_back && current && hook_is_running(current->hook_state))
        current->switched_in_hook = true;
    note_jump_from_handler(sp, target);
    struct thread *thread = enter_if_known(sp);
    if (!thread)
        return;
    fibers_follow_return(thread, sp);
    struct track *before = thread->track;
    fibers_jump(thread, sp, target);
    /* Like longjmp if it stays on its stack, except that inlined functions may be open there. */
    if (thread->track != before || !comes_back)
        repair_after_catch(thread, target);
    leave(thread);
}

BEFORE(setcontext)
{
    note_context_switch(sp, first, false);
    return NEXT(setcontext);
}

BEFORE(swapcontext)
{
    note_context_switch(sp, second, true);
    return NEXT(swapcontext);
}

BEFORE(vfork)
{
    thread_expect_vfork();
    return NEXT(vfork);
}

/* Not RTLD_NEXT: a plugin that was loaded privately brings a C++ runtime that it can't see. */
BEFORE(__cxa_begin_catch)
{
    note_jump_from_handler(sp, sp);
    struct thread *thread = enter_if_known(sp);
    if (thread) {
        repair_after_catch(thread, sp);
        leave(thread);
    }
    void *next = startup_begin_catch;
    /* Of several runtimes, the catcher is bound to the one that has its personality routine. */
    next = next ? next : lookup_in_module_of(function_personality(pc - 1), "__cxa_begin_catch");
    /* The program's own definition would have come before this wrapper. */
    next = next ? next : lookup_in_module_of(pc, "__cxa_begin_catch");
    return next ? next : lookup_in_later_modules("__cxa_begin_catch");
}

/* Made for signal handlers, and runs no pthread_atfork handler. */
EXPORT pid_t _Fork(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return fork_without_handlers(NEXT(_Fork));
}
