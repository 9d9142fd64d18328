#include "shim/preload/locks/next.h"

#include <dlfcn.h>
#include <errno.h>

/*
 * glibc's own form of pthread_cleanup_push, which it exports but no longer declares. Unlike the
 * macro, it also runs on longjmp, and needs neither setjmp nor libgcc.
 */
void cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                  void *argument) __asm__("_pthread_cleanup_push");
void cleanup_pop(struct _pthread_cleanup_buffer *buffer,
                 int execute) __asm__("_pthread_cleanup_pop");

struct next next_functions;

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

#define FIND_VERSIONS(all, name, old)                                 \
    ((all).name = (__typeof__((all).name))find_version(#name, false), \
     (all).old = (__typeof__((all).name))find_version(#name, true))
#else
#define FIND_VERSIONS(all, name, old) (void)0
#endif

/* All at the start: later, dlsym would clear the program's dlerror, or run in a signal handler. */
__attribute__((constructor)) void next_find(void)
{
    if (LOAD(next_functions.found))
        return;
    int saved_errno = errno;
    struct next all = {0};
#define FIND(name) all.name = (__typeof__(all.name))dlsym(RTLD_NEXT, #name);
    NEXT_FUNCTIONS(FIND)
    FIND_VERSIONS(all, pthread_cond_wait, old_cond_wait);
    FIND_VERSIONS(all, pthread_cond_timedwait, old_cond_timedwait);
    next_functions = all;
    PUBLISH(next_functions.found, true);
    errno = saved_errno;
}

void wait_begin(enum lock_type type, const void *lock)
{
    if (treeprof_private_wait_begin)
        treeprof_private_wait_begin(type, lock);
}

void wait_end(bool contended)
{
    if (treeprof_private_wait_end)
        treeprof_private_wait_end(contended);
}

static void on_leaving(void *unused)
{
    (void)unused;
    wait_end(true);
}

void leavable_wait_begin(struct _pthread_cleanup_buffer *cleanup, enum lock_type type,
                         const void *lock)
{
    cleanup_push(cleanup, on_leaving, NULL);
    wait_begin(type, lock);
}

void leavable_wait_end(struct _pthread_cleanup_buffer *cleanup)
{
    wait_end(true);
    cleanup_pop(cleanup, false);
}
