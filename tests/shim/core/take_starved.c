/* A thread stands still while it copies its tree for a take, until the take has given up on it. */
#include "testing.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <treeprof.h>

static volatile struct {
    long rounds;
    pid_t worker;
    int is_taking, is_done;
} * shared;

LEAF(step)
static void right(int depth);

static NOINLINE void left(int depth)
{
    if (depth) {
        left(depth - 1);
        right(depth - 1);
    }
}

static NOINLINE void right(int depth)
{
    if (depth) {
        right(depth - 1);
        left(depth - 1);
    }
}

static void *work(void *unused)
{
    left(17);
    for (shared->worker = gettid(); !shared->is_done; shared->rounds++)
        step();
    return unused;
}

/* A take is quick if the worker was not caught in its copy. */
static void take_until_one_is_slow(void)
{
    pthread_t worker = start_thread(work, NULL);
    long took = 0;
    prctl(PR_SET_TIMERSLACK, 1); /* The take counts its naps. */
    for (int takes = 0; took < 4000000000 && takes < 100; takes++) {
        for (long seen = shared->rounds; shared->rounds - seen < 2;)
            sleep_ms(1);
        long start = read_ns(CLOCK_MONOTONIC);
        shared->is_taking = 1;
        REQUIRE(treeprof_take("taken.treeprof") == 0);
        shared->is_taking = 0;
        took = read_ns(CLOCK_MONOTONIC) - start;
    }
    shared->is_done = 1;
    REQUIRE(pthread_join(worker, NULL) == 0);
    note("take_ns", took);
}

/* The copy blocks signals, which tells that it has begun. So it takes a tracer to stop it. */
static UNTRACED void stop_worker_during_take(void)
{
    REQUIRE(ptrace(PTRACE_SEIZE, shared->worker, NULL, NULL) == 0);
    REQUIRE(ptrace(PTRACE_INTERRUPT, shared->worker, NULL, NULL) == 0);
    REQUIRE(waitpid(shared->worker, NULL, __WALL) == shared->worker);
    unsigned long blocked;
    REQUIRE(ptrace(PTRACE_GETSIGMASK, shared->worker, sizeof blocked, &blocked) == 0);
    while (blocked && shared->is_taking)
        sleep_ms(1);
    REQUIRE(ptrace(PTRACE_DETACH, shared->worker, NULL, NULL) == 0);
}

UNTRACED int main(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        take_until_one_is_slow();
        return 0;
    }
    int status;
    for (long seen = 0; waitpid(child, &status, WNOHANG) == 0; sleep_ms(1)) {
        if (shared->is_taking && shared->rounds == seen)
            stop_worker_during_take();
        seen = shared->rounds;
    }
    return status != 0;
}
