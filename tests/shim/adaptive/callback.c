/* A tiny function with no instrumented caller. */
#include "testing.h"

static NOINLINE void callback(void)
{
    for (volatile int i = 0; i < 30; i++)
        ;
}

UNTRACED int main(void)
{
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) - start < 200000000)
        for (int i = 0; i < 10000; i++)
            callback();
    spin_ms(100);
    return 0;
}
