/*
 * Two spans of about the same length: one works, and the other waits.
 *
 *     cc -g -O2 -Iinclude examples/cpu_and_wait.c -o cpu_and_wait
 *     treeprof run -- ./cpu_and_wait
 */
#include "treeprof.h"

#include <poll.h>
#include <time.h>

static void compute(int ms)
{
    clock_t end = clock() + ms * (CLOCKS_PER_SEC / 1000);
    while (clock() < end)
        continue;
}

int main(void)
{
    TREEPROF_SPAN("request");
    TREEPROF_MEASURE("compute", compute(50));
    return TREEPROF_MEASURE("await reply", poll(NULL, 0, 50));
}
