#include "shim/features/metrics/waiter_slots.h"

#include "format/control.h"
#include "internal/wrappers.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"

struct waiter_slot {
    const void *lock; /* NULL if the slot is free. */
    /* On the recording clock. The wait up to here has been charged to a holder. 0 until set. */
    uint64_t since;
};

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
        PUBLISH(slot->since, now);
        uint32_t longest = LOAD(max_probe[hash]);
        while (longest < step && !SWAP_IF(max_probe[hash], longest, step))
            ;
        __atomic_fetch_add(&treeprof_private_waiters[hash], 1, __ATOMIC_SEQ_CST);
        return slot;
    }
    return NULL;
}

void waiter_slot_release(struct waiter_slot *slot)
{
    __atomic_fetch_sub(&treeprof_private_waiters[lock_hash(slot->lock)], 1, __ATOMIC_RELAXED);
    PUBLISH(slot->since, 0);
    PUBLISH(slot->lock, NULL);
}

void waiter_slots_clear(void)
{
    for (size_t i = 0; used && i < LOCK_HASHES; i++) {
        slots[i] = (struct waiter_slot){0};
        max_probe[i] = treeprof_private_waiters[i] = 0;
    }
    used = false;
}

struct holder_wait treeprof_private_take_holder_wait(const void *lock)
{
    uint32_t hash = lock_hash(lock);
    uint32_t waiters = LOAD(treeprof_private_waiters[hash]), last = LOAD(max_probe[hash]);
    struct holder_wait caused = {0};
    struct live_control control;
    /* Straight after a fork, the waiters are the parent's. */
    if (!process_has_profile() || !control_try_read(&arena->process.control, &control))
        return caused;
    uint64_t now = control_recording_time(&control, clock_ticks());
    for (uint32_t step = 0; step <= last && caused.waiters < waiters; step++) {
        struct waiter_slot *slot = &slots[(hash + step) % LOCK_HASHES];
        uint64_t since = LOAD(slot->since);
        if (since && since < now && control.reset_at <= now && LOAD(slot->lock) == lock &&
            SWAP_IF(slot->since, since, now)) {
            caused.waiters++;
            caused.ticks += now - (since > control.reset_at ? since : control.reset_at);
        }
    }
    return caused;
}
