/* Prints the length of each call, as the call itself measures it. */
#include "known.h"

static long long lengths[1000];

NOINLINE long long serve(long long ns)
{
    long long start = read_ns(CLOCK_MONOTONIC), length;
    while ((length = read_ns(CLOCK_MONOTONIC) - start) < ns)
        ;
    return length;
}

NOINLINE long long request(int i)
{
    return serve(i % 40 == 0 ? 900000 : i % 10 == 0 ? 170000 : 23000);
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        lengths[i] = request(i);
    for (int i = 0; i < 1000; i++)
        printf("%lld\n", lengths[i]);
}
