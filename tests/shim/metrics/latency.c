/* Prints the length of each call, as it and as its caller measure it. */
#include "known.h"

static long long inside[1000], outside[1000];

NOINLINE long long serve(long long ns)
{
    long long start = read_ns(CLOCK_MONOTONIC), length;
    while ((length = read_ns(CLOCK_MONOTONIC) - start) < ns)
        ;
    return length;
}

NOINLINE void request(int i)
{
    long long start = read_ns(CLOCK_MONOTONIC);
    inside[i] = serve(i % 40 == 0 ? 900000 : i % 10 == 0 ? 170000 : 23000);
    outside[i] = read_ns(CLOCK_MONOTONIC) - start;
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        request(i);
    for (int i = 0; i < 1000; i++)
        printf("%lld %lld\n", inside[i], outside[i]);
}
