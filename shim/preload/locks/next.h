/* libtreeprof-locks.so: the functions behind the wrappers, and what the wrappers share. */
#ifndef SHIM_PRELOAD_LOCKS_NEXT_H
#define SHIM_PRELOAD_LOCKS_NEXT_H

#include "internal/wrappers.h"
#include "shim/os/system.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* Also those that try: a sanitizer in front of the wrappers must not see a lock taken twice. */
// clang-format off
#define NEXT_FUNCTIONS(X)                                                                        \
    X(pthread_mutex_lock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock)                  \
    X(pthread_mutex_unlock)                                                                      \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock)         \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock)         \
    X(pthread_rwlock_unlock)                                                                     \
    X(pthread_mutex_trylock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_trywrlock)             \
    X(sem_trywait) X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(sem_post)                     \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait)                     \
    X(pthread_join) X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(pthread_barrier_wait)      \
    X(mtx_lock) X(mtx_timedlock) X(mtx_unlock) X(cnd_wait) X(cnd_timedwait) X(thrd_join)
// clang-format on

struct next {
#define MEMBER(name) __typeof__(name) *(name);
    NEXT_FUNCTIONS(MEMBER)
    __typeof__(pthread_cond_wait) *old_cond_wait;
    __typeof__(pthread_cond_timedwait) *old_cond_timedwait;
    bool found;
};

extern __attribute__((visibility("hidden"))) struct next next_functions;

void next_find(void);

ALWAYS_INLINE const struct next *next(void)
{
    if (unlikely(!LOAD(next_functions.found)))
        next_find();
    return &next_functions;
}

void wait_begin(enum lock_type type, const void *lock);
void wait_end(bool contended);

/* The same for a call that cancellation, or a jump out of a signal handler, may leave. */
void leavable_wait_begin(struct _pthread_cleanup_buffer *cleanup, enum lock_type type,
                         const void *lock);
void leavable_wait_end(struct _pthread_cleanup_buffer *cleanup);

#define LEAVABLE_WAIT(type, lock, call)            \
    __extension__({                                \
        struct _pthread_cleanup_buffer cleanup;    \
        leavable_wait_begin(&cleanup, type, lock); \
        int outcome = (call);                      \
        leavable_wait_end(&cleanup);               \
        outcome;                                   \
    })

ALWAYS_INLINE bool may_have_waiters(const void *lock)
{
    return treeprof_private_take_holder_wait &&
           __atomic_load_n(&treeprof_private_waiters[lock_hash(lock)], __ATOMIC_RELAXED);
}

#endif
