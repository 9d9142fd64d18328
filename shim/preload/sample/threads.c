/* Tells the shim about each new thread, which may never make an instrumented call. */
#include "internal/wrappers.h"
#include "shim/os/system.h"
#include "shim/preload/sample/next.h"

#include <pthread.h>
#include <threads.h>

/* This object does no harm without the shim. */

/* The shim looks for this. */
EXPORT extern const bool treeprof_private_announces_threads;
const bool treeprof_private_announces_threads = true;

struct start {
    union {
        void *(*posix)(void *);
        thrd_start_t standard;
    };
    void *argument;
};

/* Not from malloc, which may be the program's own, or be what is measured. NULL without memory. */
static struct start *start_keep(struct start start)
{
    struct start *kept = pages_map(sizeof start);
    if (kept)
        *kept = start;
    return kept;
}

static struct start start_take(struct start *kept)
{
    struct start start = *kept;
    pages_unmap(kept, sizeof start);
    if (treeprof_private_sample_thread)
        treeprof_private_sample_thread();
    return start;
}

static void *run_posix(void *kept)
{
    struct start start = start_take(kept);
    return start.posix(start.argument);
}

static int run_standard(void *kept)
{
    struct start start = start_take(kept);
    return start.standard(start.argument);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument)
{
    struct start *kept = start_keep((struct start){.posix = function, .argument = argument});
    if (!kept)
        return NEXT(pthread_create)(thread, attributes, function, argument);
    int error = NEXT(pthread_create)(thread, attributes, run_posix, kept);
    if (error)
        pages_unmap(kept, sizeof *kept);
    return error;
}

EXPORT int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
    struct start *kept = start_keep((struct start){.standard = function, .argument = argument});
    if (!kept)
        return NEXT(thrd_create)(thread, function, argument);
    int result = NEXT(thrd_create)(thread, run_standard, kept);
    if (result != thrd_success)
        pages_unmap(kept, sizeof *kept);
    return result;
}

EXPORT int pthread_cancel(pthread_t thread)
{
    int error = NEXT(pthread_cancel)(thread);
    if (treeprof_private_sample_reclaim)
        treeprof_private_sample_reclaim();
    return error;
}
