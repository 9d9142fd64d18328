/* Eight threads run the same tiny functions while they are retired. */
#include "testing.h"

#include <pthread.h>

enum {
    THREADS = 8,
    BATCHES = 100,
    CALLS = 60000 /* A sleep in a page fault is a stall, and puts a retirement off for a while. */
};

#define TINY(name, number)                        \
    NOINLINE static unsigned name(unsigned value) \
    {                                             \
        return value * 31 + (number);             \
    }
TINY(first, 1)
TINY(second, 2)

static inline unsigned inlined(unsigned value)
{
    return first(value) ^ second(value >> 3);
}

/* Its own exit is a jump, soon after the hooks of what is inlined in it. */
NOINLINE static void batch(unsigned *value)
{
    for (int i = 0; i < CALLS; i++)
        *value = inlined(*value);
}

NOINLINE static void rare(void)
{
    __asm__ volatile("");
}

static void *worker(void *value)
{
    for (int i = 0; i < BATCHES; i++) {
        batch(value);
        rare();
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    unsigned values[THREADS];
    for (int i = 0; i < THREADS; i++) {
        values[i] = (unsigned)i;
        REQUIRE(pthread_create(&threads[i], NULL, worker, &values[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        printf("%u\n", values[i]);
    }
    return 0;
}
