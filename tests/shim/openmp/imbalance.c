/* Threads that wait for one another, and note for how long. */
#include "testing.h"

#include <omp.h>
#include <signal.h>

enum {
    THREADS = 3
};

/* A wait lasts at least until its cause is gone, and at most until the thread is seen to run. */
static struct bounds {
    long least, most;
} at_barrier, at_end, around_tasks, in_critical;
static long arrived[THREADS], left[THREADS], in_tasks, last_task_end;

HELPER long now(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

/* `ends` may be NULL, for now. */
HELPER void add_waits(struct bounds *sum, const long *arrivals, const long *ends, long last_work)
{
    long end = now();
    for (int i = 0; i < THREADS; i++)
        last_work = arrivals[i] > last_work ? arrivals[i] : last_work;
    for (int i = 0; i < THREADS; i++) {
        sum->least += last_work - arrivals[i];
        sum->most += (ends ? ends[i] : end) - arrivals[i];
    }
}

static NOINLINE void compute(long ms)
{
    spin_ms(ms);
}

static NOINLINE void uneven(void)
{
    long reached[THREADS];
#pragma omp parallel num_threads(THREADS)
    {
        int own = omp_get_thread_num();
        if (own == 0)
            compute(30);
        reached[own] = now();
#pragma omp barrier
        left[own] = now();
        if (own == 1)
            sleep_ms(60);
        arrived[own] = now();
    }
    add_waits(&at_end, arrived, NULL, 0);
    add_waits(&at_barrier, reached, left, 0);
}

static NOINLINE void job(void)
{
    long start = now();
    sleep_ms(40);
    __atomic_store_n(&last_task_end, now(), __ATOMIC_RELAXED);
    __atomic_fetch_add(&in_tasks, now() - start, __ATOMIC_RELAXED);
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
    around_tasks = (struct bounds){-in_tasks, -in_tasks};
    add_waits(&around_tasks, arrived, NULL, last_task_end);
}

static NOINLINE void in_turn(void)
{
    long released = 0;
#pragma omp parallel num_threads(THREADS)
    {
        long start = now();
#pragma omp critical
        {
            in_critical.least += released > start ? released - start : 0;
            in_critical.most += now() - start;
            sleep_ms(20);
            released = now();
        }
    }
}

#define NOTE_BOUNDS(name) (note(#name "_least", (name).least), note(#name "_most", (name).most))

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
    NOTE_BOUNDS(at_barrier);
    NOTE_BOUNDS(at_end);
    NOTE_BOUNDS(around_tasks);
    NOTE_BOUNDS(in_critical);
    serial -= now();
    sleep_ms(100);
    note("idle", (serial + now()) * (THREADS - 1));
    note("wall", now() - start);
    if (count > 1 && strcmp(arguments[1], "kill") == 0)
        raise(SIGKILL);
    return 0;
}
