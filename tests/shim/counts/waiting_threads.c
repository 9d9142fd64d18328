/* Threads that wait in short steps until killed. The middle one first makes a large tree. */
#include "testing.h"

enum {
    THREADS = 3,
    LEVELS = 15
};

static pthread_barrier_t ready;

static void left(int levels);
static void right(int levels);

#define BRANCH(name)                      \
    static NOINLINE void name(int levels) \
    {                                     \
        if (levels > 0) {                 \
            left(levels - 1);             \
            right(levels - 1);            \
        }                                 \
    }

BRANCH(left)
BRANCH(right)

static NOINLINE void step(void)
{
    sleep_ms(1);
}

static void *wait_in_steps(void *is_large)
{
    left(is_large ? LEVELS : 0);
    pthread_barrier_wait(&ready);
    for (;;)
        step();
    return NULL;
}

int main(void)
{
    pthread_barrier_init(&ready, NULL, 2);
    for (int i = 0; i < THREADS; i++) {
        start_thread(wait_in_steps, i == THREADS / 2 ? &ready : NULL);
        pthread_barrier_wait(&ready);
    }
    dprintf(STDOUT_FILENO, "ready\n");
    pause();
    return 0;
}
