/*
 * Two functions recurse at random to depth 30, so nearly every call is on a new path. Prints the
 * calls of each. Usage: wanders WALKS
 */
#include "testing.h"

static unsigned long seed = 1;
static long counts[2];

static void right(int levels);

static NOINLINE void slow(void)
{
    sleep_ms(30);
}

static NOINLINE void left(int levels)
{
    counts[0]++;
    if (levels > 1)
        (next_random(&seed) % 2 ? left : right)(levels - 1);
}

static NOINLINE void right(int levels)
{
    counts[1]++;
    if (levels > 1)
        (next_random(&seed) % 2 ? left : right)(levels - 1);
}

int main(int argc, char **argv)
{
    for (long walks = number(argv[argc - 1]); walks > 0; walks--)
        left(30);
    slow();
    printf("%ld %ld\n", counts[0], counts[1]);
    note_memory();
    return 0;
}
