/*
 * Releases a library's mutex when the library's header is gone. A waiter that wakes and unloads
 * the library at once has the same effect, but seldom.
 */
#include "testing.h"

#include <dlfcn.h>
#include <sys/mman.h>

enum {
    HAS_WAITERS = 2 /* glibc's state of a mutex. */
};

static void *waiter(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    pthread_mutex_t *lock = dlsym(dlopen(argv[1], RTLD_NOW), "plugin_lock");
    Dl_info library;
    REQUIRE(dladdr(lock, &library));
    pthread_mutex_lock(lock);
    pthread_t thread = start_thread(waiter, lock);
    while (__atomic_load_n(&lock->__data.__lock, __ATOMIC_ACQUIRE) != HAS_WAITERS)
        sleep_ms(1);
    REQUIRE(mprotect(library.dli_fbase, 1, PROT_NONE) == 0);
    pthread_mutex_unlock(lock);
    pthread_join(thread, NULL);
    REQUIRE(mprotect(library.dli_fbase, 1, PROT_READ) == 0);
    return 0;
}
