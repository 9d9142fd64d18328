/*
 * A span in a hot loop: every entry is counted, and one in ten is timed. It needs no
 * -finstrument-functions.
 *
 *     cc -g -O2 -Iinclude examples/aggregation.c -o aggregation
 *     treeprof run -- ./aggregation && treeprof report
 */
#include "treeprof.h"

#include <stdio.h>

static unsigned checksum(unsigned seed, unsigned bytes)
{
    TREEPROF_SPAN_SAMPLED_TAGGED("checksum", bytes, 10, TREEPROF_COUNT_ONLY);
    TREEPROF_COUNT("bytes", bytes);
    for (unsigned i = 0; i < bytes; i++)
        seed = seed * 31 + i;
    return seed;
}

int main(void)
{
    TREEPROF_FUNCTION();
    unsigned sum = 0;
    for (int packet = 0; packet < 30000; packet++)
        sum = checksum(sum, packet % 3 ? 64 : 1500);
    printf("%u\n", sum);
    return 0;
}
