/* libtreeprof-locks.so: what its wrappers share. */
#ifndef SHIM_PRELOAD_LOCKS_LOCKS_H
#define SHIM_PRELOAD_LOCKS_LOCKS_H

#include "shim/preload/wrap.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

/* A call that is about to block. `contended`, of its `result`, is false if it was a mistake. */
#define WAIT(type, waited_for, real_call, contended)                                             \
    __extension__({                                                                              \
        static const struct wrapped_function function_ = {.with_row = WITH_ROW_LOCKS,            \
                                                          .kind = (type)};                       \
        struct wrapped_call call = {.function = &function_, .object = (waited_for)};             \
        WRAPPED_CALL(call, real_call,                                                            \
                     call.result =                                                               \
                         (contended) ? (result ? WAIT_GAVE_UP : WAIT_SUCCEEDED) : WAIT_REFUSED); \
    })

ALWAYS_INLINE bool may_have_waiters(const void *lock)
{
    return treeprof_private_wake &&
           __atomic_load_n(&treeprof_private_waiters[lock_hash(lock)], __ATOMIC_RELAXED);
}

/* The body of a wrapper that lets waiters go on. Both pthreads and C11 return 0 for success. */
#define RETURN_RELEASED(type, lock, how, real_call)                   \
    do {                                                              \
        if (likely(!may_have_waiters(lock)))                          \
            return real_call;                                         \
        struct holder_wait caused = treeprof_private_wake(lock, how); \
        int result = real_call;                                       \
        if (caused.waiters && result == 0)                            \
            treeprof_private_record_holder_wait(type, lock, caused);  \
        return result;                                                \
    } while (0)

#endif
