/* Prints the nanoseconds of a call and of some constructs. With -DSTUBS, a runtime that is free. */
#include "testing.h"

#include <limits.h>

#ifdef STUBS
void GOMP_critical_start(void)
{
}

void GOMP_critical_end(void)
{
}

void GOMP_barrier(void)
{
}

void GOMP_task(void (*body)(void *), void *data)
{
    body(data);
}

void GOMP_parallel(void (*body)(void *), void *data)
{
    body(data);
}
#else
enum {
    BATCHES = 200,
    ROUNDS = 1000
};

LEAF(call)

/* The fastest batch is one that was not preempted. */
#define TIME(directive, statement)                      \
    do {                                                \
        long best = LONG_MAX;                           \
        for (int batch = 0; batch < BATCHES; batch++) { \
            long start = read_ns(CLOCK_MONOTONIC);      \
            for (int i = 0; i < ROUNDS; i++) {          \
                _Pragma(directive) statement;           \
            }                                           \
            long ns = read_ns(CLOCK_MONOTONIC) - start; \
            best = ns < best ? ns : best;               \
        }                                               \
        printf("%f ", (double)best / ROUNDS);           \
    } while (0)

static void time_all(void)
{
    TIME("", call());
    TIME("omp critical", __asm__ volatile(""));
    TIME("omp barrier", __asm__ volatile(""));
    TIME("omp task", __asm__ volatile(""));
    TIME("omp parallel", __asm__ volatile(""));
}

int main(void)
{
#pragma omp parallel
    time_all();
    return 0;
}
#endif
