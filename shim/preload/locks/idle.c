/* Waits that are not for a lock: conditions, joins and barriers. */
#include "shim/preload/locks/next.h"

#define IDLE(call) LEAVABLE_WAIT(LOCK_IDLE, NULL, next()->call)

/* A condition wait releases its mutex inside glibc, where no wrapper sees it. */
static void releasing(const void *mutex)
{
    if (likely(!may_have_waiters(mutex)))
        return;
    struct holder_wait caused = treeprof_private_take_holder_wait(mutex);
    if (caused.waiters)
        treeprof_private_record_holder_wait(LOCK_MUTEX, mutex, caused);
}

#define CONDITION_WRAPPERS(wait, timedwait, next_wait, next_timedwait) \
    EXPORT __typeof__(pthread_cond_wait)(wait);                        \
    EXPORT __typeof__(pthread_cond_timedwait)(timedwait);              \
    int wait(pthread_cond_t *condition, pthread_mutex_t *mutex)        \
    {                                                                  \
        releasing(mutex);                                              \
        return IDLE(next_wait(condition, mutex));                      \
    }                                                                  \
    int timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,   \
                  const struct timespec *deadline)                     \
    {                                                                  \
        releasing(mutex);                                              \
        return IDLE(next_timedwait(condition, mutex, deadline));       \
    }

#if defined(__x86_64__)
/* The two versions lay out pthread_cond_t differently, so each must reach its own. */
CONDITION_WRAPPERS(wrap_wait, wrap_timedwait, pthread_cond_wait, pthread_cond_timedwait)
CONDITION_WRAPPERS(wrap_old_wait, wrap_old_timedwait, old_cond_wait, old_cond_timedwait)
__asm__(".symver wrap_wait, pthread_cond_wait@@GLIBC_2.3.2\n"
        ".symver wrap_timedwait, pthread_cond_timedwait@@GLIBC_2.3.2\n"
        ".symver wrap_old_wait, pthread_cond_wait@GLIBC_2.2.5\n"
        ".symver wrap_old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");
#else
CONDITION_WRAPPERS(pthread_cond_wait, pthread_cond_timedwait, pthread_cond_wait,
                   pthread_cond_timedwait)
#endif

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *deadline)
{
    releasing(mutex);
    return IDLE(pthread_cond_clockwait(condition, mutex, clock, deadline));
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    releasing(mutex);
    return IDLE(cnd_wait(condition, mutex));
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    releasing(mutex);
    return IDLE(cnd_timedwait(condition, mutex, deadline));
}

EXPORT int pthread_join(pthread_t thread, void **result)
{
    return IDLE(pthread_join(thread, result));
}

EXPORT int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *deadline)
{
    return IDLE(pthread_timedjoin_np(thread, result, deadline));
}

EXPORT int pthread_clockjoin_np(pthread_t thread, void **result, clockid_t clock,
                                const struct timespec *deadline)
{
    return IDLE(pthread_clockjoin_np(thread, result, clock, deadline));
}

EXPORT int thrd_join(thrd_t thread, int *result)
{
    return IDLE(thrd_join(thread, result));
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    return IDLE(pthread_barrier_wait(barrier));
}
