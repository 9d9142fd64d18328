/*
 * Frames that exit leaves open get their time, and its handlers run below them.
 *
 * status: 3
 * tree:
 *   main
 *     outer
 *       inner
 *         at_exit
 * check: not timed or find("main/outer/inner").self_wait_ns >= 19 * ms
 */
#include "testing.h"

LEAF(at_exit)

static void inner(void)
{
    sleep_ms(20);
    exit(3);
}

static void outer(void)
{
    inner();
}

int main(void)
{
    atexit(at_exit);
    outer();
    return 0;
}
