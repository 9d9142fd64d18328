/*
 * Who waits for which lock, so that the thread that releases one can charge their wait to its own
 * path. Only a tree's owner may write it, and this way taking a free lock records nothing.
 */
#ifndef SHIM_FEATURES_METRICS_WAITER_SLOTS_H
#define SHIM_FEATURES_METRICS_WAITER_SLOTS_H

#include <stdint.h>

/* `now` is on the recording clock. NULL if thousands of threads are waiting already. */
struct waiter_slot *waiter_slot_take(const void *lock, uint64_t now);
void waiter_slot_release(struct waiter_slot *slot);
/* In a forked child, where the waiting threads don't exist. */
void waiter_slots_clear(void);

#endif
