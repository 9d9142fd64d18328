#undef _FILE_OFFSET_BITS /* It would give two wrappers one name. */
#include "shim/entry/process_wrappers.h"

#include "format/control.h"
#include "shim/core/modules.h"
#include "shim/core/thread_registry.h"
#include "shim/features/sampling/sampling.h"
#include "shim/file/arena.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/lookup.h"
#include "shim/process/process.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <threads.h>

#define WRAPPED(each)                                                                      \
    each(dlclose) each(pthread_setname_np) each(setrlimit) each(setrlimit64) each(prlimit) \
        each(prlimit64)

WRAPPED(DECLARE_NEXT)

void process_wrappers_prepare(void)
{
    WRAPPED(PREPARE_NEXT)
}

/* Each dlclose walks all modules and nodes so far, so the whole cost grows with their square. */
static void limit_unloaded(uint32_t count)
{
    enum {
        MOST_UNLOADED = 10000
    };
    static bool has_stopped;
    if (count < MOST_UNLOADED || __atomic_exchange_n(&has_stopped, true, __ATOMIC_RELAXED))
        return;
    warn("recording is stopped: the program has unloaded over 10,000 different libraries, ",
         "and each makes the next slower; keep them loaded, or go on with `treeprof ctl PID start`",
         NULL);
    process_command(CONTROL_STOP);
}

EXPORT int dlclose(void *handle)
{
    modules_before_unload();
    int result = ((__typeof__(&dlclose))NEXT(dlclose))(handle);
    limit_unloaded(modules_after_unload());
    return result;
}

/*
 * Libraries' constructors run before the shim's, and may use up the keys that it can work with.
 * Not through dlsym: an allocator makes its key while it is not ready to be called.
 */
#define WRAP_KEY_CREATION(name)                                              \
    EXPORT int name(pthread_key_t *key, void (*destructor)(void *))          \
    {                                                                        \
        static __typeof__(&(name)) next;                                     \
        thread_registry_take_key();                                          \
        if (!LOAD(next))                                                     \
            PUBLISH(next, (__typeof__(next))lookup_in_later_modules(#name)); \
        return next(key, destructor);                                        \
    }

WRAP_KEY_CREATION(pthread_key_create)
WRAP_KEY_CREATION(tss_create)

/* Names are read at a thread's end, but a killed process never gets there. */
EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
    int result = ((__typeof__(&pthread_setname_np))NEXT(pthread_setname_np))(handle, name);
    if (result == 0)
        thread_registry_rename(handle, name);
    return result;
}

/* The file's mapping counts against a limit that the program sets on its own address space. */
static bool concerns_mapping(int resource)
{
    /* The pid differs in a vfork child. */
    return resource == RLIMIT_AS && process_has_profile() && arena->process.pid == SYS(SYS_getpid);
}

/* The resource if the shim must follow its change, else -1. */
static int before_limit(int resource, const void *new_limit)
{
    bool follows =
        wiped && new_limit && (concerns_mapping(resource) || resource == RLIMIT_SIGPENDING);
    if (!follows || !lock_within(&wiped->limit_lock, 1000))
        return -1;
    if (resource == RLIMIT_AS)
        arena_expect_address_limit();
    else
        sampling_before_signal_limit();
    return resource;
}

static int after_limit(int followed, int result)
{
    if (followed < 0)
        return result;
    if (followed == RLIMIT_AS)
        arena_fit_address_space();
    else
        sampling_after_signal_limit();
    unlock(&wiped->limit_lock);
    return result;
}

#define WRAP_LIMITS(set, exchange, type)                                                          \
    EXPORT int set(__rlimit_resource_t resource, const struct type *limit)                        \
    {                                                                                             \
        int followed = before_limit(resource, limit);                                             \
        return after_limit(followed, ((__typeof__(&(set)))NEXT(set))(resource, limit));           \
    }                                                                                             \
    EXPORT int exchange(pid_t pid, __rlimit_resource_t resource, const struct type *limit,        \
                        struct type *old)                                                         \
    {                                                                                             \
        int followed = before_limit(resource, limit);                                             \
        return after_limit(followed,                                                              \
                           ((__typeof__(&(exchange)))NEXT(exchange))(pid, resource, limit, old)); \
    }

WRAP_LIMITS(setrlimit, prlimit, rlimit)
WRAP_LIMITS(setrlimit64, prlimit64, rlimit64)
