/* Known amounts of time off the CPU. Each part notes how long it really took. */
#include "scenarios.h"
#include "treeprof.h"

#include <sched.h>
#include <signal.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define TIMED(name, work)                                                             \
    static NOINLINE void name(void)                                                   \
    {                                                                                 \
        long wall = read_ns(CLOCK_MONOTONIC), cpu = read_ns(CLOCK_THREAD_CPUTIME_ID); \
        work;                                                                         \
        note(#name "_cpu", read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu);                   \
        note(#name "_wall", read_ns(CLOCK_MONOTONIC) - wall);                         \
    }

TIMED(spinning, spin_ms(250))
TIMED(sleeping, sleep_ms(300))
TIMED(contending, pthread_mutex_lock(&mutex))
TIMED(holding, sleep_ms(400))
TIMED(competing, spin_ms(200))
TIMED(rivalling, spin_ms(200))

static NOINLINE void *contender(void *unused)
{
    contending();
    pthread_mutex_unlock(&mutex);
    return unused;
}

static NOINLINE void *rival(void *unused)
{
    rivalling();
    return unused;
}

static NOINLINE void mixed(void)
{
    spinning();
    sleeping();

    pthread_mutex_lock(&mutex);
    pthread_t thread = start_thread(contender, NULL);
    holding();
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    thread = start_thread(rival, NULL);
    competing();
    pthread_join(thread, NULL);
}

static NOINLINE void *forever(void *unused)
{
    pause();
    return unused;
}

TIMED(until_killed, sleep_ms(300))

static NOINLINE void killed(void)
{
    start_thread(forever, NULL);
    until_killed();
    raise(SIGKILL);
}

TIMED(before, sleep_ms(200))
TIMED(first, sleep_ms(200))
TIMED(stopped, sleep_ms(200))
TIMED(second, sleep_ms(200))

static NOINLINE void controlled(void)
{
    start_thread(forever, NULL);
    before();
    treeprof_reset();
    first();
    treeprof_stop();
    stopped();
    treeprof_start();
    second();
    END_OF_FRAME();
}

static NOINLINE void *survivor(void *unused)
{
    spin_ms(30);
    sleep_ms(300);
    printf("flushed by the last thread");
    return unused;
}

static NOINLINE void main_leaves(void)
{
    start_thread(survivor, NULL);
    pthread_exit(NULL);
}

static NOINLINE void forks(void)
{
    pid_t child = fork();
    if (child == 0) {
        sleeping();
        exit(0);
    }
    await_success(child);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    SCENARIO(mixed)
    SCENARIO(killed)
    SCENARIO(controlled)
    SCENARIO(main_leaves)
    SCENARIO(forks)
    return 2;
}
