/*
 * A thread with the smallest stack makes the process's first call, and then ends the process.
 *
 * tree:
 *   --- thread
 *   body
 *     leaf x2
 *   --- thread
 *   last
 */
#include "testing.h"

#include <limits.h>

LEAF(leaf)

static void *body(void *unused)
{
    leaf();
    sleep_ms(1);
    leaf();
    return unused;
}

static void *last(void *unused)
{
    exit(unused != NULL);
}

UNTRACED int main(void)
{
    run_thread_with_stack(body, PTHREAD_STACK_MIN);
    run_thread_with_stack(last, PTHREAD_STACK_MIN);
    return 1;
}
