/*
 * Each thread counts a sampled span's entries for itself.
 *
 * tree:
 *   main
 *     enter
 *       rare
 *   --- thread
 *   enter
 *     rare
 */
#include "treeprof.h"

#include <pthread.h>

static void *enter(void *unused)
{
    for (int i = 0; i < 5; i++) {
        TREEPROF_SPAN_SAMPLED("rare", 100, TREEPROF_SKIP);
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    enter(NULL);
    pthread_create(&thread, NULL, enter, NULL);
    return pthread_join(thread, NULL);
}
