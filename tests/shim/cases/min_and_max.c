/*
 * The shortest and the longest call, children included. A call that never ended has neither.
 *
 * modes: exact adaptive
 * tree:
 *   main
 *     call x3
 *       nap x3
 * check: 1.9 * ms <= find("main/call").min_ns <= noted("shortest") * 1.01
 * check: 29 * ms <= find("main/call").max_ns <= noted("longest") * 1.01
 * check: find("main").min_ns is None and find("main").max_ns is None
 */
#include "testing.h"

#include <limits.h>

static void nap(long duration)
{
    sleep_ms(duration);
}

static void call(long duration)
{
    nap(duration);
}

int main(void)
{
    static const long durations[] = {10, 30, 2};
    long shortest = LONG_MAX, longest = 0;
    for (int i = 0; i < 3; i++) {
        long start = read_ns(CLOCK_MONOTONIC);
        call(durations[i]);
        long taken = read_ns(CLOCK_MONOTONIC) - start;
        shortest = taken < shortest ? taken : shortest;
        longest = taken > longest ? taken : longest;
    }
    note("shortest", shortest);
    note("longest", longest);
    exit(0);
}
