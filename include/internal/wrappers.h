/*
 * What the shim and the libraries of shim/preload/ know of each other. Either may be loaded without
 * the other, so each refers to the other's symbols weakly.
 */
#ifndef INTERNAL_WRAPPERS_H
#define INTERNAL_WRAPPERS_H

#include "format/locks.h"

#include <stdbool.h>
#include <stddef.h>

#define SHARED __attribute__((visibility("default"), weak))

/* One function of a wrapper object, to tell whether the program's calls get there. */
struct wrapped {
    const char *name;
    void (*wrapper)(void);
    void (*bound)(void); /* What the loader bound the name to. */
};

extern SHARED const struct wrapped treeprof_private_mutex_lock;

/* wrapped_call.result, for libtreeprof-locks.so. Its `kind` is an enum lock_type. */
enum wait_result {
    WAIT_REFUSED, /* The call was a mistake, and no contention. */
    WAIT_GAVE_UP,
    WAIT_SUCCEEDED,
    WAIT_CAME_LAST /* To a barrier. */
};

enum wake {
    WAKE_RELEASE, /* Of a lock: every waiter's wait so far is the holder's, and some wait on. */
    WAKE_ONE,
    WAKE_ALL,
    WAKE_PERHAPS /* On arrival at a barrier: it changes nothing, as others may be yet to come. */
};

/* How long other threads have waited, since that was last charged to a holder. */
struct holder_wait {
    uint64_t waiters, ticks;
};

/* Before a release, while the waiters are still there; then after it, so as not to delay them. */
SHARED struct holder_wait treeprof_private_wake(const void *lock, enum wake how);
SHARED void treeprof_private_record_holder_wait(enum lock_type type, const void *lock,
                                                struct holder_wait caused);

/* Around a library's own use of libc, so that what dlsym allocates is not the program's. */
SHARED void treeprof_private_mute(bool muted);

/* For libtreeprof-sample.so: on a new thread, before the program's code runs there. */
SHARED void treeprof_private_sample_thread(void);
/* After pthread_cancel, whose first call takes over the sampling signal. */
SHARED void treeprof_private_sample_reclaim(void);

enum {
    LOCK_HASH_BITS = 12,
    LOCK_HASHES = 1 << LOCK_HASH_BITS
};

/* Threads that wait for locks of each hash. An uncontended release only reads its entry. */
extern SHARED uint32_t treeprof_private_waiters[LOCK_HASHES];

static inline uint32_t lock_hash(const void *lock)
{
    return (uint32_t)((uintptr_t)lock * 0x9e3779b97f4a7c15 >> (64 - LOCK_HASH_BITS));
}

#endif
