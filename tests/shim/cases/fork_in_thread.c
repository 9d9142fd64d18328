/*
 * A thread forks again and again while another is inside hooks. Each child has that thread alone.
 *
 * tree:
 *   --- process
 *   --- thread
 *   main
 *     tick x1+
 *   --- thread
 *   forker
 *   --- process
 *   forker x0
 *     in_child
 *   --- process
 *   forker x0
 *     in_child
 */
#include "testing.h"

static volatile int finished;

LEAF(tick)
LEAF(in_child)

static void *forker(void *unused)
{
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0) {
            in_child();
            exit(0);
        }
        await_success(child);
    }
    finished = 1;
    return unused;
}

int main(void)
{
    pthread_t thread = start_thread(forker, NULL);
    do
        tick();
    while (!finished);
    return pthread_join(thread, NULL);
}
