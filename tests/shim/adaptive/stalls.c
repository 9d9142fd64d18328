/* Tiny functions. Three stall now and then, and `modest` is not called often enough to matter. */
#include "testing.h"

LEAF(hot)
LEAF(modest)

static NOINLINE void nap(void)
{
    usleep(10000);
}

static NOINLINE void stalls_in_callee(int stalls)
{
    if (stalls)
        nap();
}

static NOINLINE void stalls_late(int stalls)
{
    if (stalls)
        usleep(10000);
}

/* Nothing in its code shows that it may wait, so it must have done so before. */
static NOINLINE void stalls_early(int stalls)
{
    static int (*volatile sleeps)(useconds_t) = usleep;
    if (stalls)
        sleeps(1000);
}

int main(void)
{
    for (int i = 0; i < 50; i++)
        stalls_early(1);
    for (int i = 1; i <= 500000; i++) {
        int is_late = i > 400000 && i % 20000 == 0;
        hot();
        stalls_in_callee(is_late);
        stalls_late(is_late);
        stalls_early(is_late);
    }
    for (int i = 0; i < 3000; i++) {
        modest();
        for (volatile int work = 0; work < 100000; work++)
            ;
    }
    return 0;
}
