/*
 * Usage: many_threads BATCHES AT_ONCE. The threads of a batch are all alive at one moment.
 */
#include "testing.h"

#include <sys/prctl.h>

enum {
    MOST_AT_ONCE = 1000
};

static pthread_barrier_t all_alive;

LEAF(leaf)

static void *worker(void *name)
{
    prctl(PR_SET_NAME, name);
    leaf();
    pthread_barrier_wait(&all_alive);
    leaf();
    return NULL;
}

int main(int argc, char **argv)
{
    static pthread_t threads[MOST_AT_ONCE];
    REQUIRE(argc == 3);
    int at_once = (int)number(argv[2]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 18);
    pthread_barrier_init(&all_alive, NULL, at_once);
    for (long batch = number(argv[1]); batch > 0; batch--) {
        for (int i = 0; i < at_once; i++)
            REQUIRE(pthread_create(&threads[i], &attributes, worker, i % 2 ? "odd" : "even") == 0);
        for (int i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
    note_memory();
    return 0;
}
