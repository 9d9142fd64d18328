/*
 * The main thread leaves first, and the last thread ends the process.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   survivor
 *     late
 */
#include "testing.h"

static pthread_t main_thread;

LEAF(late)

static void *survivor(void *unused)
{
    pthread_join(main_thread, NULL);
    late();
    return unused;
}

int main(void)
{
    main_thread = pthread_self();
    start_thread(survivor, NULL);
    pthread_exit(NULL);
}
