/* Forks while another thread is inside dlclose. The child notes the cost of its calls. */
#include "testing.h"

#include <dlfcn.h>

pthread_barrier_t in_destructor; /* slow_to_unload.c waits for it twice. */

LEAF(leaf)

static void *unload(void *library)
{
    dlclose(library);
    return NULL;
}

static void time_child(const char *name)
{
    pid_t child = fork();
    if (child != 0) {
        await_success(child);
        return;
    }
    long best = 0;
    for (int round = 0; round < 10; round++) {
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < 10000; i++)
            leaf();
        long ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
        best = !best || ns < best ? ns : best;
    }
    note(name, best);
    _exit(0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    pthread_barrier_init(&in_destructor, NULL, 2);
    time_child("ns_before");
    pthread_t thread = start_thread(unload, dlopen(argv[1], RTLD_NOW));
    pthread_barrier_wait(&in_destructor);
    time_child("ns_during");
    pthread_barrier_wait(&in_destructor);
    pthread_join(thread, NULL);
    return 0;
}
