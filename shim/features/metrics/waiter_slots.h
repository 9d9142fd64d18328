/*
 * Who waits for what, so that a thread that releases a lock or signals a condition can charge their
 * wait to its own path. Only a tree's owner may write it, and this way taking a free lock records
 * nothing. Times are on the recording clock.
 */
#ifndef SHIM_FEATURES_METRICS_WAITER_SLOTS_H
#define SHIM_FEATURES_METRICS_WAITER_SLOTS_H

#include "internal/wrappers.h"

/* Who let a waiter go on. All zeros if nobody was seen to. */
struct waker {
    const struct live_node *node;
    uint64_t ticks; /* On the tick clock. */
    uint32_t tid;
};

/* NULL if thousands of threads are waiting already. */
struct waiter_slot *waiter_slot_take(const void *lock, uint64_t now);
struct waker waiter_slot_release(struct waiter_slot *slot);
struct holder_wait waiter_slots_wake(const void *lock, enum wake how, struct waker waker);
/* For a condition's waiter that was woken: puts it right if a signal was credited to another. */
void waiter_slot_claim_signal(struct waiter_slot *slot);
/* After a barrier has opened: those who arrived up to `last_arrival` wait no longer. */
void waiter_slots_end_round(const void *barrier, uint64_t last_arrival);
/* In a forked child, where the waiting threads don't exist. */
void waiter_slots_clear(void);

#endif
