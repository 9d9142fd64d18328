/* OpenMP together with other things. The argument chooses. */
#include "testing.h"
#include "treeprof.h"

#include <omp.h>
#include <sched.h>
#include <signal.h>

LEAF(work)

static NOINLINE void pair(void)
{
#pragma omp parallel num_threads(2)
    work();
    work();
}

static NOINLINE void tiny(long *sum)
{
    __asm__ volatile("" : : "r"(sum) : "memory");
}

static NOINLINE void slow(void)
{
    spin_ms(1);
}

/* Adaptive mode retires this, and still it lies on the path of its rare region. */
static NOINLINE void mostly_tiny(long i)
{
    if (i % 500000 == 499999) {
#pragma omp parallel num_threads(2)
        {
            for (long j = 0; j < 300000; j++)
                tiny(&j);
#pragma omp task
            slow();
        }
    }
    __asm__ volatile("");
}

static void hot(void)
{
    for (long i = 0; i < 2000000; i++)
        mostly_tiny(i);
}

static void *volatile kept[2];

static NOINLINE void use_libc(int own)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    kept[own] = malloc(1000);
    if (own == 0)
        pthread_mutex_lock(&mutex);
#pragma omp barrier
    if (own == 1)
        pthread_mutex_lock(&mutex);
    sleep_ms(50);
    pthread_mutex_unlock(&mutex);
}

static void libc(void)
{
#pragma omp parallel num_threads(2)
    use_libc(omp_get_thread_num());
    sleep_ms(30);
}

static void control(void)
{
    pair();
    sleep_ms(100);
    treeprof_reset();
    long start = read_ns(CLOCK_MONOTONIC);
    pair();
    treeprof_stop();
    long recorded = read_ns(CLOCK_MONOTONIC) - start;
    pair();
    sleep_ms(100);
    start = read_ns(CLOCK_MONOTONIC);
    treeprof_start();
    pair();
    treeprof_stop();
    note("recorded", recorded + read_ns(CLOCK_MONOTONIC) - start);
    sleep_ms(100);
}

static NOINLINE void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        pair();
    __asm__ volatile("");
}

static pthread_t worker;
static volatile sig_atomic_t handled;

static void on_signal(int number)
{
    handled = number;
}

static void signals(void)
{
    signal(SIGUSR1, on_signal);
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1)
            worker = pthread_self();
        handled = 0;
        pthread_kill(worker, SIGUSR1);
        while (!handled)
            sleep_ms(1);
    }
}

static void *begin_regions(void *unused)
{
    for (int i = 0; i < 50; i++)
        pair();
    return unused;
}

static void two_starters(void)
{
    pthread_t other = start_thread(begin_regions, NULL);
    begin_regions(NULL);
    pthread_join(other, NULL);
}

static void forks(void)
{
    pair();
    pid_t child = fork();
    if (child == 0) {
        pair();
        exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void keeps_errno(void)
{
    pair();
#pragma omp parallel num_threads(1)
    {
        errno = EDOM;
#pragma omp task if (0)
        REQUIRE(errno == EDOM);
#pragma omp critical
        REQUIRE(errno == EDOM);
        errno = ERANGE;
    }
    REQUIRE(errno == ERANGE);
}

/* The second thread has no ordered block, and still may not pass the first. */
static void skips_ordered(void)
{
    long reached = 0, released = 0;
#pragma omp parallel for ordered num_threads(2) schedule(static, 1)
    for (int i = 0; i < 2; i++) {
        if (i == 0) {
            sleep_ms(100);
#pragma omp ordered
            released = read_ns(CLOCK_MONOTONIC);
        } else {
            reached = read_ns(CLOCK_MONOTONIC);
        }
    }
    note("waited", released > reached ? released - reached : 0);
}

static NOINLINE void one_works(int worker_number)
{
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == worker_number)
            spin_ms(60);
#pragma omp barrier
        if (omp_get_thread_num() == worker_number)
            spin_ms(60);
    }
}

/* On one CPU, a thread that waits by yielding hardly runs. */
static void yields(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    one_works(0);
    long start = read_ns(CLOCK_MONOTONIC);
    spin_ms(60);
    note("idle", read_ns(CLOCK_MONOTONIC) - start);
    one_works(1);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
#define SCENE(name, call)                \
    if (strcmp(arguments[1], name) == 0) \
    call
    SCENE("hot", hot());
    SCENE("libc", libc());
    SCENE("control", control());
    SCENE("deep", descend(100));
    SCENE("signals", signals());
    SCENE("two_starters", two_starters());
    SCENE("forks", forks());
    SCENE("errno", keeps_errno());
    SCENE("skips_ordered", skips_ordered());
    SCENE("yields", yields());
    return 0;
}
