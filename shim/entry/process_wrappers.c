#undef _FILE_OFFSET_BITS /* It would give two wrappers one name. */
#include "shim/entry/process_wrappers.h"

#include "shim/core/modules.h"
#include "shim/core/thread_registry.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/lookup.h"

#include <dlfcn.h>
#include <sys/resource.h>

#define WRAPPED(each)                                                                      \
    each(dlclose) each(pthread_setname_np) each(setrlimit) each(setrlimit64) each(prlimit) \
        each(prlimit64)

WRAPPED(DECLARE_NEXT)

void process_wrappers_prepare(void){WRAPPED(PREPARE_NEXT)}

/* dlopen is not wrapped: it looks at its caller to resolve $ORIGIN. */
EXPORT int dlclose(void *handle)
{
    modules_before_unload();
    int result = ((__typeof__(&dlclose))NEXT(dlclose))(handle);
    modules_after_unload();
    return result;
}

/* Names are read at a thread's end, but a killed process never gets there. */
EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
    int result = ((__typeof__(&pthread_setname_np))NEXT(pthread_setname_np))(handle, name);
    if (result == 0)
        thread_registry_rename(handle, name);
    return result;
}

/* The file's mapping counts against a limit that the program sets on its own address space. */
static int after_limit(int resource, int result)
{
    /* The pid differs in a vfork child. */
    if (resource == RLIMIT_AS && process_has_profile() && arena->process.pid == SYS(SYS_getpid))
        arena_fit_address_space();
    return result;
}

#define WRAP_LIMITS(set, exchange, type)                                                          \
    EXPORT int set(__rlimit_resource_t resource, const struct type *limit)                        \
    {                                                                                             \
        return after_limit(resource, ((__typeof__(&(set)))NEXT(set))(resource, limit));           \
    }                                                                                             \
    EXPORT int exchange(pid_t pid, __rlimit_resource_t resource, const struct type *limit,        \
                        struct type *old)                                                         \
    {                                                                                             \
        return after_limit(resource,                                                              \
                           ((__typeof__(&(exchange)))NEXT(exchange))(pid, resource, limit, old)); \
    }

WRAP_LIMITS(setrlimit, prlimit, rlimit)
WRAP_LIMITS(setrlimit64, prlimit64, rlimit64)
