/*
 * Prints the ns from starting a program to its end, with none of Python's cost.
 * Usage: launcher PROGRAM [VARIABLE=VALUE]...
 */
#include "testing.h"

#include <spawn.h>

int main(int argc, char **argv)
{
    enum {
        RUNS = 20
    };
    REQUIRE(argc > 1);
    long start = read_ns(CLOCK_MONOTONIC);
    for (int run = 0; run < RUNS; run++) {
        pid_t child;
        REQUIRE(posix_spawn(&child, argv[1], NULL, NULL, (char *[]){argv[1], NULL}, argv + 2) == 0);
        await_success(child);
    }
    printf("%ld\n", (read_ns(CLOCK_MONOTONIC) - start) / RUNS);
    return 0;
}
