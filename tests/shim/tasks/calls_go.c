/* Calls the library of goroutines.go, which it loads now unless it was linked or preloaded. */
#include "testing.h"

#include <dlfcn.h>

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    void *library = dlopen(argv[1], RTLD_NOW);
    REQUIRE(library);
    /* glibc puts in its own handler for the sampling signal, so treeprof's is installed anew. */
    pthread_t cancelled = start_thread(wait_for_ever, NULL);
    REQUIRE(pthread_cancel(cancelled) == 0 && pthread_join(cancelled, NULL) == 0);
    printf("%ld\n", ((long (*)(void))dlsym(library, "compute"))());
    return 0;
}
