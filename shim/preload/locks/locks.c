/* Mutexes, read-write locks and semaphores. Each is tried first: only a wait reaches the shim. */
#include "shim/preload/locks/locks.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum {
    /* In glibc's __kind: robust, priority-inheriting and priority-protected mutexes. */
    MUTEX_SPECIAL_KINDS = 16 | 32 | 64,
    /* Higher values of __owner mark a robust mutex whose owner died. */
    MUTEX_LAST_OWNER = INT_MAX - 2
};

enum attempt {
    TAKEN,
    BUSY,
    UNTRIED /* The real call must give the answer, and is not expected to block. */
};

ALWAYS_INLINE enum attempt attempt_from(int error)
{
    return likely(error == 0) ? TAKEN : error == EBUSY ? BUSY : UNTRIED;
}

/*
 * Tries with the next function, since a sanitizer in front must not see the lock taken twice.
 * A trylock that fails can change the special kinds: it leaves an unrecoverable one locked.
 */
ALWAYS_INLINE enum attempt try_mutex(pthread_mutex_t *mutex)
{
    if (likely(!(LOAD(mutex->__data.__kind) & MUTEX_SPECIAL_KINDS)))
        return attempt_from(NEXT(pthread_mutex_trylock)(mutex));
    int owner = LOAD(mutex->__data.__owner);
    return owner > 0 && owner <= MUTEX_LAST_OWNER && owner != gettid() ? BUSY : UNTRIED;
}

static bool is_lock_clock(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

/* glibc refuses a bad deadline even when the lock is free. */
static bool is_deadline(clockid_t clock, const struct timespec *deadline)
{
    return is_lock_clock(clock) && deadline && deadline->tv_nsec >= 0 &&
           deadline->tv_nsec < 1000000000;
}

static bool was_contended(int error)
{
    return error == 0 || error == ETIMEDOUT || error == EOWNERDEAD;
}

static bool was_contended_in_c11(int result)
{
    return result != thrd_error;
}

/* The body of a wrapper. Both pthreads and C11 return 0 for success. */
#define RETURN_ACQUIRED(type, lock, attempted, real_call, contended)                           \
    do {                                                                                       \
        enum attempt attempt = (attempted);                                                    \
        if (likely(attempt == TAKEN))                                                          \
            return 0;                                                                          \
        return attempt == BUSY ? WAIT(type, lock, real_call, contended(result)) : (real_call); \
    } while (0)

static int wrap_mutex_lock(pthread_mutex_t *mutex)
{
    RETURN_ACQUIRED(LOCK_MUTEX, mutex, try_mutex(mutex), NEXT(pthread_mutex_lock)(mutex),
                    was_contended);
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex) __attribute__((alias("wrap_mutex_lock")));

const struct wrapped treeprof_private_mutex_lock = {
    "pthread_mutex_lock", (void (*)(void))wrap_mutex_lock, (void (*)(void))pthread_mutex_lock};

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    RETURN_ACQUIRED(LOCK_MUTEX, mutex, try_mutex(mutex),
                    NEXT(pthread_mutex_timedlock)(mutex, deadline), was_contended);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *deadline)
{
    RETURN_ACQUIRED(LOCK_MUTEX, mutex, is_lock_clock(clock) ? try_mutex(mutex) : UNTRIED,
                    NEXT(pthread_mutex_clocklock)(mutex, clock, deadline), was_contended);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    RETURN_RELEASED(LOCK_MUTEX, mutex, WAKE_RELEASE, NEXT(pthread_mutex_unlock)(mutex));
}

/* glibc's mtx_t is a pthread_mutex_t, but its functions don't pass through the wrappers above. */
EXPORT int mtx_lock(mtx_t *mutex)
{
    RETURN_ACQUIRED(LOCK_MUTEX, mutex, try_mutex((pthread_mutex_t *)mutex), NEXT(mtx_lock)(mutex),
                    was_contended_in_c11);
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    RETURN_ACQUIRED(LOCK_MUTEX, mutex, try_mutex((pthread_mutex_t *)mutex),
                    NEXT(mtx_timedlock)(mutex, deadline), was_contended_in_c11);
}

EXPORT int mtx_unlock(mtx_t *mutex)
{
    RETURN_RELEASED(LOCK_MUTEX, mutex, WAKE_RELEASE, NEXT(mtx_unlock)(mutex));
}

/* `way` is rd or wr. */
#define RWLOCK_WRAPPERS(way)                                                                     \
    static enum attempt try_##way(pthread_rwlock_t *rwlock, bool valid)                          \
    {                                                                                            \
        return valid ? attempt_from(NEXT(pthread_rwlock_try##way##lock)(rwlock)) : UNTRIED;      \
    }                                                                                            \
    EXPORT int pthread_rwlock_##way##lock(pthread_rwlock_t *rwlock)                              \
    {                                                                                            \
        RETURN_ACQUIRED(LOCK_RWLOCK, rwlock, try_##way(rwlock, true),                            \
                        NEXT(pthread_rwlock_##way##lock)(rwlock), was_contended);                \
    }                                                                                            \
    EXPORT int pthread_rwlock_timed##way##lock(pthread_rwlock_t *rwlock,                         \
                                               const struct timespec *deadline)                  \
    {                                                                                            \
        RETURN_ACQUIRED(LOCK_RWLOCK, rwlock,                                                     \
                        try_##way(rwlock, is_deadline(CLOCK_REALTIME, deadline)),                \
                        NEXT(pthread_rwlock_timed##way##lock)(rwlock, deadline), was_contended); \
    }                                                                                            \
    EXPORT int pthread_rwlock_clock##way##lock(pthread_rwlock_t *rwlock, clockid_t clock,        \
                                               const struct timespec *deadline)                  \
    {                                                                                            \
        RETURN_ACQUIRED(LOCK_RWLOCK, rwlock, try_##way(rwlock, is_deadline(clock, deadline)),    \
                        NEXT(pthread_rwlock_clock##way##lock)(rwlock, clock, deadline),          \
                        was_contended);                                                          \
    }

RWLOCK_WRAPPERS(rd)
RWLOCK_WRAPPERS(wr)

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *rwlock)
{
    RETURN_RELEASED(LOCK_RWLOCK, rwlock, WAKE_RELEASE, NEXT(pthread_rwlock_unlock)(rwlock));
}

static bool try_semaphore(sem_t *semaphore)
{
    int saved_errno = errno;
    bool taken = NEXT(sem_trywait)(semaphore) == 0;
    errno = saved_errno;
    return taken;
}

EXPORT int sem_wait(sem_t *semaphore)
{
    pthread_testcancel(); /* As the real one does, even if it need not wait. */
    if (try_semaphore(semaphore))
        return 0;
    return WAIT(LOCK_SEMAPHORE, semaphore, NEXT(sem_wait)(semaphore), true);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *deadline)
{
    if (!is_deadline(CLOCK_REALTIME, deadline))
        return NEXT(sem_timedwait)(semaphore, deadline);
    pthread_testcancel();
    if (try_semaphore(semaphore))
        return 0;
    return WAIT(LOCK_SEMAPHORE, semaphore, NEXT(sem_timedwait)(semaphore, deadline), true);
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    if (!is_deadline(clock, deadline))
        return NEXT(sem_clockwait)(semaphore, clock, deadline);
    if (try_semaphore(semaphore))
        return 0;
    return WAIT(LOCK_SEMAPHORE, semaphore, NEXT(sem_clockwait)(semaphore, clock, deadline), true);
}

EXPORT int sem_post(sem_t *semaphore)
{
    RETURN_RELEASED(LOCK_SEMAPHORE, semaphore, WAKE_RELEASE, NEXT(sem_post)(semaphore));
}
