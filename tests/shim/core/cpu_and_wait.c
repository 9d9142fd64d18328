/*
 * Sleeps, spins, plays pipe ping-pong and competes for one core. Prints what the kernel's clocks
 * say of each phase.
 */
#include "testing.h"

#include <sched.h>

static int ping[2], pong[2];
static volatile int finished;

struct times {
    long wall, cpu;
};

static struct times inside; /* The last phase's, without its own hooks. */

/* The CPU clock is read outside, as the kernel often preempts a thread during that read. */
#define TIMED(into, work)                                    \
    do {                                                     \
        long cpu = read_ns(CLOCK_THREAD_CPUTIME_ID);         \
        long wall = read_ns(CLOCK_MONOTONIC);                \
        work;                                                \
        (into).wall = read_ns(CLOCK_MONOTONIC) - wall;       \
        (into).cpu = read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu; \
    } while (0)

static NOINLINE void burn(int turns)
{
    for (int i = 0; i < turns; i++)
        __asm__ volatile("");
}

static NOINLINE void nap(void)
{
    sleep_ms(5);
}

static NOINLINE void sleeps(void)
{
    TIMED(inside, for (int i = 0; i < 100; i++) nap());
}

/* In calls from far shorter to far longer than a read of the CPU clock. */
static UNTRACED void burn_in_all_lengths(void)
{
    for (int turns = 20; turns <= 2000000; turns *= 10)
        for (int i = 0; i < 20000000 / (turns + 50); i++)
            burn(turns);
}

static NOINLINE void spins(void)
{
    TIMED(inside, burn_in_all_lengths());
}

static NOINLINE void volley(void)
{
    char ball = 0;
    REQUIRE(write(ping[1], &ball, 1) == 1 && read(pong[0], &ball, 1) == 1);
}

static NOINLINE void plays(void)
{
    TIMED(inside, for (int i = 0; i < 5000; i++) volley());
}

static NOINLINE void plays_on_one_core(void)
{
    TIMED(inside, plays());
}

static NOINLINE void competes(void)
{
    TIMED(inside, spins());
}

static UNTRACED void *partner(void *unused)
{
    char ball;
    while (read(ping[0], &ball, 1) == 1)
        REQUIRE(write(pong[1], &ball, 1) == 1);
    return unused;
}

static UNTRACED void *rival(void *unused)
{
    while (!finished)
        continue;
    return unused;
}

static UNTRACED void measure(const char *name, void (*phase)(void))
{
    struct times outside;
    TIMED(outside, phase());
    printf("%s %ld %ld %ld\n", name, outside.wall, outside.cpu, inside.wall - inside.cpu);
}

int main(void)
{
    REQUIRE(pipe(ping) == 0 && pipe(pong) == 0);
    pthread_t other = start_thread(partner, NULL);
    measure("sleeps", sleeps);
    measure("spins", spins);
    measure("plays", plays);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    REQUIRE(pthread_setaffinity_np(other, sizeof one, &one) == 0);
    measure("plays_on_one_core", plays_on_one_core);
    start_thread(rival, NULL);
    measure("competes", competes);
    finished = 1;
    return 0;
}
