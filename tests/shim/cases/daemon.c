/*
 * A daemon forks twice, changes folder and outlives its parents.
 *
 * complete: true false true
 * tree:
 *   --- process
 *   main
 *     detach
 *   --- process
 *   main x0
 *     detach x0
 *       in_between
 *   --- process
 *   main x0
 *     detach x0 ?
 *     serve x3
 */
#include "testing.h"

LEAF(in_between)
LEAF(serve)

static void detach(void)
{
    if (fork() != 0)
        exit(0);
    in_between();
    REQUIRE(daemon(0, 1) == 0);
}

int main(void)
{
    detach();
    sleep_ms(5);
    for (int i = 0; i < 3; i++)
        serve();
    return 0;
}
