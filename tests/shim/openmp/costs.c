/* Prints the nanoseconds of a call and of some constructs. With -DSTUBS, a runtime that is free. */
#include "testing.h"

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
    ROUNDS = 200000
};

LEAF(call)

#define TIME(directive, statement)                                          \
    do {                                                                    \
        long start = read_ns(CLOCK_MONOTONIC);                              \
        for (int i = 0; i < ROUNDS; i++) {                                  \
            _Pragma(directive) statement;                                   \
        }                                                                   \
        printf("%f ", (double)(read_ns(CLOCK_MONOTONIC) - start) / ROUNDS); \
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
