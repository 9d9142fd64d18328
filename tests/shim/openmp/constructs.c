/* Each kind of construct. What it prints does not depend on which thread does what. */
#include "testing.h"

#include <omp.h>

static long total;

static NOINLINE void work(long amount)
{
    __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

static NOINLINE void fixed(int count)
{
#pragma omp parallel for num_threads(3) schedule(static)
    for (int i = 0; i < count; i++)
        work(i);
    work(1);
}

static NOINLINE void dynamic(void)
{
#pragma omp parallel for num_threads(3) schedule(dynamic, 2)
    for (int i = 0; i < 40; i++)
        work(i);
#pragma omp parallel for num_threads(2) schedule(runtime)
    for (int i = 0; i < 7; i++)
        work(i);
    work(1);
}

static NOINLINE void sections(void)
{
#pragma omp parallel sections num_threads(3)
    {
#pragma omp section
        work(1);
#pragma omp section
        work(2);
    }
    work(1);
}

static NOINLINE void exclusive(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    long sum = 0;
#pragma omp parallel num_threads(5) reduction(+ : sum)
    {
        int shared;
#pragma omp single copyprivate(shared)
        shared = 7;
#pragma omp critical
        work(shared);
        omp_set_lock(&lock);
        sum += shared;
        omp_unset_lock(&lock);
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 4; i++) {
#pragma omp ordered
            printf("%d ", i);
        }
    }
    omp_destroy_lock(&lock);
    work(sum);
}

static NOINLINE long fibonacci(int n)
{
    long a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static NOINLINE void tasks(void)
{
#pragma omp parallel num_threads(3)
#pragma omp single nowait
    {
        printf("%ld ", fibonacci(10));
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < 12; i++)
            work(i);
    }
    work(1);
}

static NOINLINE void task_reduction(void)
{
    long sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
    {
#pragma omp task in_reduction(+ : sum)
        sum += 21;
    }
    work(sum);
}

static NOINLINE void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    fixed(6);
    work(1);
}

/* clang passes each variable as an argument of its own. */
static NOINLINE void shares_many(long a)
{
    long b = a * 2, c = a * 3, d = a * 5, e = a * 7, f = a * 11, g = a * 13, h = a * 17;
    double half = 0.5;
#pragma omp parallel num_threads(2) firstprivate(half)
    work(a - b * c + d * e - f * g + h + (long)(half * 100));
#pragma omp parallel num_threads(2)
    work(a - b * c + d * e - f * g + h);
    work(1);
}

static NOINLINE void teams(void)
{
#pragma omp teams num_teams(1)
#pragma omp parallel num_threads(1)
    work(3);
    work(1);
}

static NOINLINE void cancelled(void)
{
#pragma omp parallel num_threads(3)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        work(1000);
    }
    work(1);
}

int main(void)
{
    fixed(30);
    dynamic();
    sections();
    exclusive();
    tasks();
    task_reduction();
    nested();
    shares_many(3);
    teams();
    cancelled();
    printf("%ld\n", total);
    return 0;
}
