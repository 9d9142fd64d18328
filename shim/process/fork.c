#include "shim/process/fork.h"

#include "shim/core/clones.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/core/upcalls.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"

#include <errno.h>

enum {
    NAP_NS = 50000,
    MOST_NAPS_WITHOUT_PROGRESS = 20000
};

static uint64_t ticks_at_fork;
static uint32_t generation_at_fork;
static bool stopped_at_fork;

uint64_t fork_ticks(void)
{
    return ticks_at_fork;
}

uint64_t process_take_fork_ticks(void)
{
    return __atomic_exchange_n(&ticks_at_fork, 0, __ATOMIC_RELAXED);
}

bool fork_was_stopped(void)
{
    struct thread *thread = ticks_at_fork ? NULL : thread_current();
    return thread ? thread->stopped : stopped_at_fork;
}

/*
 * A signal handler that forks may have interrupted a hook, which then goes on in both processes.
 * The child's must not write to the parent's file, so it gets a private copy at the same address.
 * The parent waits for that copy, or it would hold records that the child's state knows nothing of.
 */
static void prepare(void)
{
    clones_before_fork();
    while (LOAD(wiped->state) == PROFILE_STARTING) /* The child would find it half made. */
        system_sleep(NAP_NS);
    generation_at_fork = process_generation;
    if (process_has_profile())
        stopped_at_fork = LOAD(arena->process.control.stopped);
    struct thread *thread = thread_current();
    if (!thread || !hook_is_running(thread->hook_state))
        return;
    uint64_t mask = signals_block();
    bool uses_file = process_has_profile() && thread->generation == process_generation;
    thread->fork = (struct fork_in_hook){thread->hook_state, mask, errno,
                                         uses_file ? &thread->own.tree->copied_by_child : NULL};
    if (uses_file)
        PUBLISH(*thread->fork.copied, 0);
}

static void end_fork_in_hook(struct thread *thread)
{
    thread->hook_state = thread->fork.hook_state;
    thread->fork.hook_state = HOOK_STATE_STALE;
    signals_restore(thread->fork.mask);
}

static void wait_for_copy(const uint64_t *copied)
{
    uint64_t seen = LOAD(*copied);
    for (int naps = 0; seen != ARENA_ALL_COPIED && naps < MOST_NAPS_WITHOUT_PROGRESS; naps++) {
        system_sleep(NAP_NS);
        naps = LOAD(*copied) == seen ? naps : 0;
        seen = LOAD(*copied);
    }
}

static void in_parent(void)
{
    struct thread *thread = thread_current();
    if (!thread || !thread->fork.hook_state)
        return;
    /* Handlers are not told the result. */
    bool failed = errno != thread->fork.errno_before && (errno == EAGAIN || errno == ENOMEM);
    if (thread->fork.copied && !failed)
        wait_for_copy(thread->fork.copied);
    end_fork_in_hook(thread);
}

/* For emulators that ignore MADV_WIPEONFORK. */
static void wipe_by_hand(void)
{
    *wiped = (struct wiped_state){0};
}

static void leave_parents_file(struct thread *thread)
{
    /* A hook may have read its state just before the signal. It must not find that valid. */
    static const uint64_t no_epoch = UINT64_MAX;
    fibers_start();
    if (thread)
        thread->epoch = &no_epoch;
    if (thread && thread->fork.hook_state) {
        if (thread->fork.copied)
            arena_make_private(thread->fork.copied);
        end_fork_in_hook(thread);
    } else if (thread) {
        thread->hook_state = HOOK_STATE_STALE;
        arena_abandon();
    }
}

static void in_child(void)
{
    /* An instrumented handler that came before this one has started the child's profile. */
    bool has_started = process_generation != generation_at_fork && process_has_profile() &&
                       arena->process.pid == SYS(SYS_getpid);
    if (!has_started) {
        wipe_by_hand();
        ticks_at_fork = arena ? clock_ticks() : 0;
        leave_parents_file(thread_current());
    }
    wiped->may_use_libc = true;
    FEATURES(forked);
}

void fork_register_handlers(void)
{
    pthread_atfork(prepare, in_parent, in_child);
}

void fork_start_child_without_handlers(void)
{
    wipe_by_hand();
    leave_parents_file(thread_current());
    FEATURES(forked);
}

pid_t fork_without_handlers(pid_t (*function)(void))
{
    if (!wiped)
        return function();
    prepare();
    pid_t child = function();
    if (child != 0)
        in_parent();
    else
        fork_start_child_without_handlers();
    return child;
}
