/* A known stack to sample, by time and by hand, also through the frames of libc. */
#include "testing.h"
#include "treeprof.h"

#define NO_TAIL_CALL() __asm__ volatile("")

static NOINLINE void innermost(void)
{
    treeprof_sample();
    spin_ms(100);
    NO_TAIL_CALL();
}

static NOINLINE void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        innermost();
    NO_TAIL_CALL();
}

static int compare(const void *first, const void *second)
{
    recurse(2);
    return first != second;
}

int main(void)
{
    int pair[2] = {0};
    recurse(2);
    qsort(pair, 2, sizeof *pair, compare);
    return 0;
}
