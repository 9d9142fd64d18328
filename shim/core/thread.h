/* Per-thread state, and the gate that everything passes before it touches that state. */
#ifndef SHIM_CORE_THREAD_H
#define SHIM_CORE_THREAD_H

#include "shim/core/tree.h"

#include <pthread.h>

/* Which code records an event. The gate holds the epoch XOR the lane, so one XOR chooses. */
enum lane {
    LANE_EXACT = 0,
    LANE_COUNT = 2,
    LANE_ADAPTIVE = 4,
    LANE_DETAILED = 6, /* Exact, and features see every call. */
    LANE_IDLE = 8,     /* Stopped or suppressed: keeps only the frames. */
    LANE_GENERAL = 10, /* Has no fast path. */
    LANE_LIMIT = 16
};

/* Matches no epoch, and is what a fork leaves. Any other even value is a busy hook's stack pointer.
 */
#define GATE_STALE 0U

struct thread {
    /* Alone at the end of a page that fork wipes, so that even a raw fork fails the compare. */
    uint64_t gate;
    uint64_t wiped[7];

    const uint64_t *epoch;
    struct track *track; /* `own`, or the fiber that runs now. */
    uint64_t epoch_seen;
    enum lane lane; /* While recording and not suppressed. */
    bool stopped, timed;
    bool switched_while_busy;
    bool ended;
    uint32_t tid, generation;
    struct live_control control;
    struct live_cpu_reading anchor;
    uint64_t anchor_monotonic_ns;
    uint64_t early_wait_ticks; /* Charged ahead of the CPU clock, and owed back. */
    uint64_t gate_at_fork;
    pthread_t handle;
    struct thread *next, *next_ended;
    void *timeline, *metrics, *sampling; /* The features' own. A later thread reuses them. */
    struct track own;
};

extern THREAD_LOCAL struct thread *this_thread;

/* Whether the result of gate_lane is one of the four lanes that record by a fast path. */
static inline bool lane_records(uint64_t lane)
{
    return !(lane & ~(uint64_t)LANE_DETAILED);
}

static inline bool gate_is_busy(uint64_t gate)
{
    return gate != GATE_STALE && gate % 2 == 0;
}

/* Marks the thread busy before it reads the epoch: treeprof_take relies on that order. */
ALWAYS_INLINE uint64_t gate_close(struct thread *thread, uintptr_t sp)
{
    uint64_t gate = thread->gate;
    thread->gate = sp;
    IN_ORDER();
    return gate;
}

ALWAYS_INLINE uint64_t gate_lane(const struct thread *thread, uint64_t gate)
{
    return gate ^ __atomic_load_n(thread->epoch, __ATOMIC_RELAXED);
}

ALWAYS_INLINE void gate_reopen(struct thread *thread, uint64_t gate)
{
    IN_ORDER();
    thread->gate = gate;
}

static inline bool thread_is_recording(const struct thread *thread)
{
    return !thread->stopped && !thread->track->suppressed;
}

struct thread *thread_enter_slowly(uintptr_t sp, bool is_call);

/*
 * Takes the calling thread's state, brought up to date, until thread_leave. Sets up the profile and
 * the thread if need be. NULL if the shim is already at work on this thread, or can't record.
 * Safe in a signal handler. Instrumented calls meanwhile are not recorded.
 */
ALWAYS_INLINE struct thread *thread_enter_for(uintptr_t sp, bool is_call)
{
    struct thread *thread = this_thread;
    if (likely(thread)) {
        uint64_t gate = gate_close(thread, sp);
        uint64_t lane = gate_lane(thread, gate);
        if (likely(lane < LANE_LIMIT && lane % 2 == 0))
            return thread;
        gate_reopen(thread, gate);
    }
    return thread_enter_slowly(sp, is_call);
}

/* The same for anything but a call, which would be counted as dropped. */
ALWAYS_INLINE struct thread *thread_enter(uintptr_t sp)
{
    return thread_enter_for(sp, false);
}

ALWAYS_INLINE void thread_leave(struct thread *thread)
{
    bool idle = !thread_is_recording(thread) && thread->lane != LANE_GENERAL;
    gate_reopen(thread, thread->epoch_seen ^ (idle ? LANE_IDLE : thread->lane));
}

/*
 * Between these, the calling thread's hooks record and count nothing, and other code may block or
 * call into the program. They nest. For the shim's own threads and its callbacks.
 */
void thread_mute(void);
void thread_unmute(void);
/* The next hooks may run in a vfork child, which shares this thread's memory. */
void thread_expect_vfork(void);

/*
 * Ends the calling thread's gap between events here. CPU and wait are measured by gap, so one that
 * spans a start, stop or reset can only be shared out evenly.
 */
void thread_flush_time(void);

bool thread_times_calls(void);
/* The lane when no feature is on. */
enum lane thread_plain_lane(void);

/* Applies the commands that the track's tree has yet to see, up to `now`. */
void track_catch_up(struct thread *thread, uint64_t now);

#endif
