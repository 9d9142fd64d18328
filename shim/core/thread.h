/* Per-thread state, and the check that every hook makes before it touches that state. */
#ifndef SHIM_CORE_THREAD_H
#define SHIM_CORE_THREAD_H

#include "shim/core/cost.h"
#include "shim/core/fork_check.h"
#include "shim/core/tree.h"
#include "shim/core/upcalls.h"

#include <pthread.h>

/* Which code records an event. All are even and less than CONTROL_EPOCH_STEP. */
enum fast_path {
    PATH_EXACT = 0,
    PATH_COUNT = 2,
    PATH_ADAPTIVE = 4,
    PATH_FOLLOWED = 6, /* Exact, and features see every call. */
    PATH_IDLE = 8,     /* Stopped or suppressed: keeps only the frames. */
    PATH_NONE = 10,    /* Every event takes the slow path. */
    PATH_LIMIT = 16
};

#define HOOK_STATE_STALE 0U

/* While a signal handler forks, if it has interrupted a hook. */
struct fork_in_hook {
    uint64_t hook_state; /* Else 0. */
    uint64_t mask;
    int errno_before;
    uint64_t *copied; /* NULL if the hook doesn't use the file. */
};

struct thread {
    /*
     * 0: the rest must be checked before use. Fork wipes this page, so even a raw one leaves 0.
     * Odd: the epoch last seen, XOR the fast path. One XOR with the file's epoch thus gives the
     * path, or a large number if a command is waiting.
     * Even: a hook is running, and this is its stack pointer.
     */
    uint64_t hook_state;
    uint64_t wiped[7];

    const uint64_t *epoch;
    struct track *track; /* `own`, or the fiber that runs now. */
    uint64_t epoch_seen;
    enum fast_path fast_path; /* While recording and not suppressed. */
    bool stopped, timed;
    bool switched_in_hook; /* A signal handler swapped contexts, so its hook may yet resume. */
    bool ended;
    uint32_t tid, generation;
    struct cost_meter cost;
    struct live_control control;
    struct live_cpu_reading anchor;
    uint64_t anchor_monotonic_ns;
    uint64_t early_wait_ticks; /* Wait that was charged in excess, to take off the next wait. */
    struct fork_in_hook fork;
    pthread_t handle;
    uint64_t parked_span; /* Of a wait that another thread ends: see openmp_settle. Else 0. */
    struct thread *next, *next_ended;
    void *timeline, *metrics, *sampling; /* The features' own. A later thread reuses them. */
    struct {
        int64_t until_sample; /* Hook cost, in ticks. */
        long sleeps, preemptions;
    } budget;
    /* What its table of adaptive mode's counters was filled for. NULL if that is empty. */
    const struct live_tree *counted_in;
    uint64_t counted_modules;
    struct track own;
};

/* For fast paths. NULL before the first event, and while the storage is shared: see clones.h. */
extern THREAD_LOCAL struct thread *this_thread;
/* The same for any other code. NULL only if the calling task has no state. */
struct thread *thread_current(void);

/* Whether the result of hook_path is one of the first four paths. */
static inline bool path_records(uint64_t path)
{
    return !(path & ~(uint64_t)PATH_FOLLOWED);
}

static inline bool hook_is_running(uint64_t state)
{
    return state != HOOK_STATE_STALE && state % 2 == 0;
}

/* Returns the state for hook_end. Must precede hook_path: treeprof_take relies on that order. */
ALWAYS_INLINE uint64_t hook_begin(struct thread *thread, uintptr_t sp)
{
    uint64_t state = thread->hook_state;
    thread->hook_state = sp;
    IN_ORDER();
    return state;
}

ALWAYS_INLINE uint64_t hook_path(const struct thread *thread, uint64_t state)
{
    return state ^ __atomic_load_n(thread->epoch, __ATOMIC_RELAXED);
}

ALWAYS_INLINE void hook_end(struct thread *thread, uint64_t state)
{
    IN_ORDER();
    thread->hook_state = state;
}

static inline bool thread_is_recording(const struct thread *thread)
{
    return !thread->stopped && !thread->track->suppressed;
}

/* False if the thread's state is not up to date, or a hook is running. */
ALWAYS_INLINE bool thread_enter_fast(struct thread *thread, uintptr_t sp)
{
    uint64_t state = hook_begin(thread, sp);
    uint64_t path = hook_path(thread, state);
    if (unlikely(path >= PATH_LIMIT || path % 2)) {
        hook_end(thread, state);
        return false;
    }
    if (unlikely(path == PATH_NONE) && thread->parked_span)
        openmp_settle(thread);
    if (cost_is_due(&thread->cost))
        cost_start_timing(thread);
    return true;
}

struct thread *thread_enter_slow(uintptr_t sp, uintptr_t callee);

/*
 * Takes the calling thread's state, brought up to date, until thread_leave. Sets up the profile and
 * the thread if need be. NULL if the shim is already at work on this thread, or can't record.
 * Then the call of `callee`, a function or a span's site, is counted as dropped.
 * Safe in a signal handler. Instrumented calls meanwhile are not recorded.
 */
ALWAYS_INLINE struct thread *thread_enter_for(uintptr_t sp, uintptr_t callee)
{
    if (unlikely(fork_check_is_needed))
        fork_check();
    struct thread *thread = this_thread;
    return likely(thread && thread_enter_fast(thread, sp)) ? thread : thread_enter_slow(sp, callee);
}

/* The same for anything but a call. */
ALWAYS_INLINE struct thread *thread_enter(uintptr_t sp)
{
    return thread_enter_for(sp, 0);
}

ALWAYS_INLINE void thread_leave(struct thread *thread)
{
    if (unlikely(thread->cost.started))
        cost_finish_timing(thread);
    if (unlikely(fork_check_is_needed))
        fork_check_note_time();
    bool idle = !thread_is_recording(thread) && thread->fast_path != PATH_NONE;
    hook_end(thread, thread->epoch_seen ^ (idle ? PATH_IDLE : thread->fast_path));
}

/*
 * Between these, the calling thread's hooks record nothing, and other code may block or call into
 * the program. Only a signal handler's calls count as dropped. They nest. For the shim's own
 * threads and its callbacks.
 */
void thread_mute(void);
void thread_unmute(void);
/* The next hooks may run in a vfork child, which shares this thread's memory. */
void thread_expect_vfork(void);

/*
 * Charges the calling thread's time up to now. CPU time and wait are known only for a whole gap
 * between events, so a gap that spans a start, stop or reset could only be shared out evenly.
 */
void thread_flush_time(void);

/* With an id, the entered thread takes no fast path until this is called with 0. */
void thread_set_parked(struct thread *thread, uint64_t span_id);

bool thread_times_calls(void);
/* The path when no feature is on. */
enum fast_path thread_plain_path(void);

/* Applies the commands that the track's tree has yet to see, up to `now`. */
void track_catch_up(struct thread *thread, uint64_t now);

#endif
