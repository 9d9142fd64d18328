#include "shim/metrics/seats.h"

#include "shim/clock.h"
#include "shim/metrics/wrappers.h"
#include "shim/process.h"

struct seat {
    const void *lock; /* NULL if the seat is free. */
    uint64_t since;   /* Ticks: the wait up to then has been blamed. 0 while it is being taken. */
};

uint32_t treeprof_private_waiters[LOCK_HASHES];

/* A waiter takes the first free seat from its lock's hash on. `reach` is how far any has gone. */
static struct seat seats[LOCK_HASHES];
static uint32_t reach[LOCK_HASHES];
static bool used;

struct seat *seat_take(const void *lock)
{
    uint32_t hash = lock_hash(lock);
    if (!LOAD(used))
        PUBLISH(used, true);
    for (uint32_t step = 0; step < LOCK_HASHES; step++) {
        struct seat *seat = &seats[(hash + step) % LOCK_HASHES];
        const void *nobody = NULL;
        if (LOAD(seat->lock) || !SWAP_IF(seat->lock, nobody, lock))
            continue;
        PUBLISH(seat->since, clock_ticks());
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

void seats_clear(void)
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
    uint64_t now = clock_ticks();
    struct blame blame = {0};
    if (!process_has_profile()) /* Just forked: the waiters are the parent's. */
        return blame;
    for (uint32_t step = 0; step <= last && blame.waiters < waiters; step++) {
        struct seat *seat = &seats[(hash + step) % LOCK_HASHES];
        uint64_t since = LOAD(seat->since);
        if (since && since < now && LOAD(seat->lock) == lock && SWAP_IF(seat->since, since, now)) {
            blame.waiters++;
            blame.ticks += now - since;
        }
    }
    return blame;
}
