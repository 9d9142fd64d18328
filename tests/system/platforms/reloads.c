/* Threads load and unload a library. Prints the version of glibc that it runs on. */
#include "testing.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

static void *reload(void *path)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 300000000) {
        void *library = dlopen(path, RTLD_NOW);
        REQUIRE(library && dlclose(library) == 0);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    pthread_t other = start_thread(reload, argv[1]);
    reload(argv[1]);
    pthread_join(other, NULL);
    puts(gnu_get_libc_version());
    return 0;
}
