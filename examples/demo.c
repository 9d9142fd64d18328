/* A small job that waits for its input and then computes: what scripts/quickstart profiles. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BATCHES = 20,
    BATCH_SIZE = 20000
};

static void wait_for_server(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
}

static void decode(unsigned *values, unsigned seed)
{
    for (int i = 0; i < BATCH_SIZE; i++) {
        seed = seed * 1664525 + 1013904223;
        values[i] = seed >> 12;
    }
}

static void fetch_batch(unsigned *values, unsigned batch)
{
    wait_for_server();
    decode(values, batch);
}

static void shell_sort(unsigned *values)
{
    for (int gap = BATCH_SIZE / 2; gap > 0; gap /= 2) {
        for (int i = gap; i < BATCH_SIZE; i++) {
            unsigned value = values[i];
            int slot = i;
            for (; slot >= gap && values[slot - gap] > value; slot -= gap)
                values[slot] = values[slot - gap];
            values[slot] = value;
        }
    }
}

static unsigned median(unsigned *values)
{
    shell_sort(values);
    return values[BATCH_SIZE / 2];
}

static int count_primes(const unsigned *values)
{
    int primes = 0;
    for (int i = 0; i < BATCH_SIZE; i++) {
        unsigned divisor = 2;
        while (divisor * divisor <= values[i] && values[i] % divisor != 0)
            divisor++;
        primes += values[i] > 1 && divisor * divisor > values[i];
    }
    return primes;
}

static void analyse_batch(unsigned *values, long *primes, long *medians)
{
    *primes += count_primes(values);
    *medians += median(values);
}

int main(void)
{
    static unsigned values[BATCH_SIZE];
    long primes = 0;
    long medians = 0;
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        fetch_batch(values, batch);
        analyse_batch(values, &primes, &medians);
    }
    printf("%ld primes; the mean median is %ld\n", primes, medians / BATCHES);
    return EXIT_SUCCESS;
}
