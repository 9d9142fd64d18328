/*
 * A thread that keeps changing core shows no negative or huge time.
 *
 * modes: exact adaptive
 * tree:
 *   main
 *     hop x100
 *       leaf x100
 * check: find("main/hop").wall_ns <= noted("elapsed") * 1.01 + ms
 */
#include "testing.h"

#include <sched.h>

LEAF(leaf)

static void hop(const cpu_set_t *allowed)
{
    static int core;
    do
        core = (core + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(core, allowed));
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    leaf();
}

int main(void)
{
    cpu_set_t allowed;
    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    long start = read_ns(CLOCK_MONOTONIC);
    for (int i = 0; i < 100; i++)
        hop(&allowed);
    note("elapsed", read_ns(CLOCK_MONOTONIC) - start);
    return 0;
}
