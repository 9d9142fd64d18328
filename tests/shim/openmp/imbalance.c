/* Threads that wait for one another, and note for how long. */
#include "testing.h"

#include <omp.h>
#include <signal.h>

enum {
    THREADS = 3
};

static long arrived[THREADS], at_barrier, at_end, in_tasks, in_critical;

HELPER long now(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

HELPER void add(long *sum, long ns)
{
    __atomic_fetch_add(sum, ns, __ATOMIC_RELAXED);
}

HELPER long waited_since_arrival(void)
{
    long end = now(), sum = 0;
    for (int i = 0; i < THREADS; i++)
        sum += end - arrived[i];
    return sum;
}

static NOINLINE void compute(long ms)
{
    spin_ms(ms);
}

static NOINLINE void uneven(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        int own = omp_get_thread_num();
        if (own == 0)
            compute(30);
        long start = now();
#pragma omp barrier
        add(&at_barrier, now() - start);
        if (own == 1)
            sleep_ms(60);
        arrived[own] = now();
    }
    at_end += waited_since_arrival();
}

static NOINLINE void job(void)
{
    long start = now();
    sleep_ms(40);
    add(&in_tasks, now() - start);
}

static NOINLINE void with_tasks(void)
{
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp master
        for (int i = 0; i < THREADS + 1; i++) {
#pragma omp task
            job();
        }
        arrived[omp_get_thread_num()] = now();
    }
    note("around_tasks", waited_since_arrival() - in_tasks);
}

static NOINLINE void in_turn(void)
{
#pragma omp parallel num_threads(THREADS)
    {
        long start = now();
#pragma omp critical
        {
            add(&in_critical, now() - start);
            sleep_ms(20);
        }
    }
    note("in_critical", in_critical);
}

int main(int count, char **arguments)
{
    long start = now();
    uneven();
    long serial = now();
    sleep_ms(50);
    serial = now() - serial;
    with_tasks();
    in_turn();
    uneven();
    note("at_barrier", at_barrier);
    note("at_end", at_end);
    serial -= now();
    sleep_ms(100);
    note("idle", (serial + now()) * (THREADS - 1));
    note("wall", now() - start);
    if (count > 1 && strcmp(arguments[1], "kill") == 0)
        raise(SIGKILL);
    return 0;
}
