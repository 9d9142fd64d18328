/*
 * No hook is a cancellation point, not even a thread's or the process's first.
 *
 * tree:
 *   first_call
 *   after_a_gap
 */
#include "testing.h"

static volatile int reached;

LEAF(first_call)
LEAF(after_a_gap)

static UNTRACED void *body(void *unused)
{
    pthread_cancel(pthread_self());
    first_call();
    spin_ms(1);
    after_a_gap();
    reached = 1;
    pthread_testcancel();
    reached = 2;
    return unused;
}

UNTRACED int main(void)
{
    run_thread(body, NULL);
    REQUIRE(reached == 1);
    return 0;
}
