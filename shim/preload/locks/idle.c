/* Waits that are not for a lock: conditions, joins and barriers. */
#include "shim/preload/locks/locks.h"

#include <dlfcn.h>
#include <errno.h>

/* A condition wait releases its mutex inside glibc, where no wrapper sees it. */
static void releasing(const void *mutex)
{
    if (likely(!may_have_waiters(mutex)))
        return;
    struct holder_wait caused = treeprof_private_wake(mutex, WAKE_RELEASE);
    if (caused.waiters)
        treeprof_private_record_holder_wait(LOCK_MUTEX, mutex, caused);
}

#define CONDITION_WAIT(real_call) \
    (releasing(mutex), WAIT(LOCK_CONDITION, condition, real_call, true))

#define CONDITION_WRAPPERS(prefix, next)                                                          \
    DEFINE_WRAPPER(int, prefix##cond_wait, (pthread_cond_t * condition, pthread_mutex_t * mutex)) \
    {                                                                                             \
        return CONDITION_WAIT(next(pthread_cond_wait)(condition, mutex));                         \
    }                                                                                             \
    DEFINE_WRAPPER(                                                                               \
        int, prefix##cond_timedwait,                                                              \
        (pthread_cond_t * condition, pthread_mutex_t * mutex, const struct timespec *deadline))   \
    {                                                                                             \
        return CONDITION_WAIT(next(pthread_cond_timedwait)(condition, mutex, deadline));          \
    }                                                                                             \
    DEFINE_WRAPPER(int, prefix##cond_signal, (pthread_cond_t * condition))                        \
    {                                                                                             \
        RETURN_RELEASED(LOCK_CONDITION, condition, WAKE_ONE,                                      \
                        next(pthread_cond_signal)(condition));                                    \
    }                                                                                             \
    DEFINE_WRAPPER(int, prefix##cond_broadcast, (pthread_cond_t * condition))                     \
    {                                                                                             \
        RETURN_RELEASED(LOCK_CONDITION, condition, WAKE_ALL,                                      \
                        next(pthread_cond_broadcast)(condition));                                 \
    }

#if defined(__x86_64__)
/*
 * dlsym finds the old version before glibc 2.36, and the new one since. If it finds neither, that
 * is a wrapper without versions, such as ThreadSanitizer's, which stands in for both.
 */
static void *find_version(const char *name, bool old)
{
    void *first = dlsym(RTLD_NEXT, name);
    void *versions[] = {dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2"),
                        dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5")};
    return first == versions[0] || first == versions[1] ? versions[old] : first;
}

static void *find_new(const char *name)
{
    return find_version(name, false);
}

static void *find_old(const char *name)
{
    return find_version(name, true);
}

#define NEXT_NEW(name) NEXT_FOUND_BY(find_new, __typeof__(name), #name)
#define NEXT_OLD(name) NEXT_FOUND_BY(find_old, __typeof__(name), #name)
#define VERSIONS(name)                                                 \
    __asm__(".symver wrap_" #name ", pthread_" #name "@@GLIBC_2.3.2\n" \
            ".symver wrap_old_" #name ", pthread_" #name "@GLIBC_2.2.5")

/* The two versions lay out pthread_cond_t differently, so each must reach its own. */
CONDITION_WRAPPERS(wrap_, NEXT_NEW)
CONDITION_WRAPPERS(wrap_old_, NEXT_OLD)
VERSIONS(cond_wait);
VERSIONS(cond_timedwait);
VERSIONS(cond_signal);
VERSIONS(cond_broadcast);
#else
CONDITION_WRAPPERS(pthread_, NEXT)
#endif

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const struct timespec *deadline)
{
    return CONDITION_WAIT(NEXT(pthread_cond_clockwait)(condition, mutex, clock, deadline));
}

EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    return CONDITION_WAIT(NEXT(cnd_wait)(condition, mutex));
}

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline)
{
    return CONDITION_WAIT(NEXT(cnd_timedwait)(condition, mutex, deadline));
}

EXPORT int cnd_signal(cnd_t *condition)
{
    RETURN_RELEASED(LOCK_CONDITION, condition, WAKE_ONE, NEXT(cnd_signal)(condition));
}

EXPORT int cnd_broadcast(cnd_t *condition)
{
    RETURN_RELEASED(LOCK_CONDITION, condition, WAKE_ALL, NEXT(cnd_broadcast)(condition));
}

#define JOIN(real_call) WAIT(LOCK_JOIN, (const void *)thread, real_call, true)

EXPORT int pthread_join(pthread_t thread, void **value)
{
    return JOIN(NEXT(pthread_join)(thread, value));
}

EXPORT int pthread_timedjoin_np(pthread_t thread, void **value, const struct timespec *deadline)
{
    return JOIN(NEXT(pthread_timedjoin_np)(thread, value, deadline));
}

EXPORT int pthread_clockjoin_np(pthread_t thread, void **value, clockid_t clock,
                                const struct timespec *deadline)
{
    return JOIN(NEXT(pthread_clockjoin_np)(thread, value, clock, deadline));
}

EXPORT int thrd_join(thrd_t thread, int *value)
{
    return JOIN(NEXT(thrd_join)(thread, value));
}

/* glibc tells the last thread to arrive that it is the serial one. */
EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    static const struct wrapped_function function = {.with_row = WITH_ROW_LOCKS,
                                                     .kind = LOCK_BARRIER};
    struct wrapped_call call = {.function = &function, .object = barrier};
    return WRAPPED_CALL(call, NEXT(pthread_barrier_wait)(barrier),
                        call.result = result ? WAIT_CAME_LAST : WAIT_SUCCEEDED);
}
