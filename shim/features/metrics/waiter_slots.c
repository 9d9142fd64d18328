#include "shim/features/metrics/waiter_slots.h"

#include "format/control.h"
#include "shim/core/adaptive/callers.h"
#include "shim/core/thread.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"

struct waiter_slot {
    const void *lock; /* NULL if the slot is free. */
    /* The wait up to here has been charged to a holder. 0 until set; WOKEN once it is over. */
    uint64_t since;
    struct waker waker; /* The latest. */
};

#define WOKEN UINT64_MAX

uint32_t treeprof_private_waiters[LOCK_HASHES];

/* A waiter takes the first free slot from its lock's hash on. `max_probe` bounds the search. */
static struct waiter_slot slots[LOCK_HASHES];
static uint32_t max_probe[LOCK_HASHES];
static bool used;

struct waiter_slot *waiter_slot_take(const void *lock, uint64_t now)
{
    uint32_t hash = lock_hash(lock);
    if (!LOAD(used))
        PUBLISH(used, true);
    for (uint32_t step = 0; step < LOCK_HASHES; step++) {
        struct waiter_slot *slot = &slots[(hash + step) % LOCK_HASHES];
        const void *nobody = NULL;
        if (LOAD(slot->lock) || !SWAP_IF(slot->lock, nobody, lock))
            continue;
        slot->waker = (struct waker){0};
        PUBLISH(slot->since, now);
        uint32_t longest = LOAD(max_probe[hash]);
        while (longest < step && !SWAP_IF(max_probe[hash], longest, step))
            ;
        __atomic_fetch_add(&treeprof_private_waiters[hash], 1, __ATOMIC_SEQ_CST);
        return slot;
    }
    return NULL;
}

struct waker waiter_slot_release(struct waiter_slot *slot)
{
    struct waker waker = slot->waker;
    __atomic_fetch_sub(&treeprof_private_waiters[lock_hash(slot->lock)], 1, __ATOMIC_RELAXED);
    PUBLISH(slot->since, 0);
    PUBLISH(slot->lock, NULL);
    return waker;
}

/* The lock's first slot from `*step` on, or NULL. Moves `*step` past it. */
static struct waiter_slot *next_slot(const void *lock, uint32_t *step)
{
    uint32_t hash = lock_hash(lock), last = LOAD(max_probe[hash]);
    while (*step <= last) {
        struct waiter_slot *slot = &slots[(hash + (*step)++) % LOCK_HASHES];
        if (LOAD(slot->lock) == lock)
            return slot;
    }
    return NULL;
}

void waiter_slot_claim_signal(struct waiter_slot *slot)
{
    uint32_t step = 0;
    uint64_t since = LOAD(slot->since);
    for (struct waiter_slot *other; since != WOKEN && (other = next_slot(slot->lock, &step));) {
        uint64_t woken = WOKEN;
        struct waker waker = other->waker;
        /* The other waits on, and takes over the wait that has not been charged. */
        if (other != slot && SWAP_IF(other->since, woken, since)) {
            slot->waker = waker;
            return;
        }
    }
}

void waiter_slots_end_round(const void *barrier, uint64_t last_arrival)
{
    uint32_t step = 0;
    for (struct waiter_slot *slot; (slot = next_slot(barrier, &step));) {
        uint64_t since = LOAD(slot->since);
        if (since && since <= last_arrival)
            SWAP_IF(slot->since, since, WOKEN);
    }
}

void waiter_slots_clear(void)
{
    for (size_t i = 0; used && i < LOCK_HASHES; i++) {
        slots[i] = (struct waiter_slot){0};
        max_probe[i] = treeprof_private_waiters[i] = 0;
    }
    used = false;
}

/* glibc wakes a condition's waiters in about the order in which they came. */
static struct waiter_slot *longest_waiting(const void *lock)
{
    struct waiter_slot *longest = NULL;
    uint64_t earliest = WOKEN;
    uint32_t step = 0;
    for (struct waiter_slot *slot; (slot = next_slot(lock, &step));) {
        uint64_t since = LOAD(slot->since);
        if (since && since < earliest) {
            earliest = since;
            longest = slot;
        }
    }
    return longest;
}

struct holder_wait waiter_slots_wake(const void *lock, enum wake how, struct waker waker)
{
    struct holder_wait caused = {0};
    struct live_control control;
    /* Straight after a fork, the waiters are the parent's. */
    if (!process_has_profile() || !control_try_read(&arena->process.control, &control))
        return caused;
    uint64_t now = control_recording_time(&control, waker.ticks);
    const struct waiter_slot *only = how == WAKE_ONE ? longest_waiting(lock) : NULL;
    uint32_t step = 0;
    for (struct waiter_slot *slot; (slot = next_slot(lock, &step));) {
        uint64_t since = LOAD(slot->since);
        if (!since || since > now || control.reset_at > now || (how == WAKE_ONE && slot != only))
            continue;
        if (how != WAKE_PERHAPS && !SWAP_IF(slot->since, since, how == WAKE_RELEASE ? now : WOKEN))
            continue;
        slot->waker = waker;
        caused.waiters++;
        caused.ticks += now - (since > control.reset_at ? since : control.reset_at);
    }
    return caused;
}

struct holder_wait treeprof_private_wake(const void *lock, enum wake how)
{
    const struct thread *thread = thread_current();
    struct waker waker = {.ticks = clock_ticks()};
    if (thread && thread->generation == process_generation && process_has_profile()) {
        struct thread *entered = adaptive_has_retired() ? thread_enter(CALLER_SP()) : NULL;
        waker.node = entered ? callers_current(entered) : thread->track->tree->current;
        if (entered)
            thread_leave(entered);
        waker.tid = thread->tid;
    }
    return waiter_slots_wake(lock, how, waker);
}
