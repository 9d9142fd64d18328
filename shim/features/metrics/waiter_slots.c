#include "shim/features/metrics/waiter_slots.h"

#include "format/control.h"
#include "internal/wrappers.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"

struct seat {
    const void *lock; /* NULL if the seat is free. */
    uint64_t since;   /* On the recording clock: the wait before has been blamed. 0 at first. */
};

uint32_t treeprof_private_waiters[LOCK_HASHES];

/* A waiter takes the first free seat from its lock's hash on. `reach` is how far any has gone. */
static struct seat seats[LOCK_HASHES];
static uint32_t reach[LOCK_HASHES];
static bool used;

struct seat *seat_take(const void *lock, uint64_t now)
{
    uint32_t hash = lock_hash(lock);
    if (!LOAD(used))
        PUBLISH(used, true);
    for (uint32_t step = 0; step < LOCK_HASHES; step++) {
        struct seat *seat = &seats[(hash + step) % LOCK_HASHES];
        const void *nobody = NULL;
        if (LOAD(seat->lock) || !SWAP_IF(seat->lock, nobody, lock))
            continue;
        PUBLISH(seat->since, now);
        uint32_t reached = LOAD(reach[hash]);
        while (reached < step && !SWAP_IF(reach[hash], reached, step))
            ;
        __atomic_fetch_add(&treeprof_private_waiters[hash], 1, __ATOMIC_SEQ_CST);
        return seat;
    }
    return NULL;
}

void seat_leave(struct seat *seat)
{
    __atomic_fetch_sub(&treeprof_private_waiters[lock_hash(seat->lock)], 1, __ATOMIC_RELAXED);
    PUBLISH(seat->since, 0);
    PUBLISH(seat->lock, NULL);
}

void waiter_slots_clear(void)
{
    for (size_t i = 0; used && i < LOCK_HASHES; i++) {
        seats[i] = (struct seat){0};
        reach[i] = treeprof_private_waiters[i] = 0;
    }
    used = false;
}

struct blame treeprof_private_take_blame(const void *lock)
{
    uint32_t hash = lock_hash(lock);
    uint32_t waiters = LOAD(treeprof_private_waiters[hash]), last = LOAD(reach[hash]);
    struct blame blame = {0};
    struct live_control control;
    /* Straight after a fork, the waiters are the parent's. */
    if (!process_has_profile() || !control_try_read(&arena->process.control, &control))
        return blame;
    uint64_t now = control_recording_time(&control, clock_ticks());
    for (uint32_t step = 0; step <= last && blame.waiters < waiters; step++) {
        struct seat *seat = &seats[(hash + step) % LOCK_HASHES];
        uint64_t since = LOAD(seat->since);
        if (since && since < now && control.reset_at <= now && LOAD(seat->lock) == lock &&
            SWAP_IF(seat->since, since, now)) {
            blame.waiters++;
            blame.ticks += now - (since > control.reset_at ? since : control.reset_at);
        }
    }
    return blame;
}
