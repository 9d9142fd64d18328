/*
 * A coroutine keeps its tree when another thread resumes it, and the time that it was switched out
 * is not its wall time.
 *
 * tree:
 *   --- thread
 *   main
 *     resume x2
 *     after
 *   --- thread
 *   other_thread
 *     resume
 *     after
 *   --- fiber
 *   body
 *     task
 *       on_first_thread
 *       on_second_thread
 *       back_on_first
 * check: not timed or find("body").wall_ns <= noted("running") + 2 * ms
 */
#include "testing.h"

#include <ucontext.h>

static char stack[1 << 18];
static ucontext_t home, coroutine;
static long running_ns;

LEAF(on_first_thread)
LEAF(on_second_thread)
LEAF(back_on_first)
LEAF(after)

static void task(void)
{
    on_first_thread();
    swapcontext(&coroutine, &home);
    on_second_thread();
    swapcontext(&coroutine, &home);
    back_on_first();
}

static void body(void)
{
    task();
}

static void resume(void)
{
    running_ns -= read_ns(CLOCK_MONOTONIC);
    swapcontext(&home, &coroutine);
    running_ns += read_ns(CLOCK_MONOTONIC);
}

static void *other_thread(void *unused)
{
    resume();
    after();
    return unused;
}

int main(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, body, 0);
    resume();
    sleep_ms(30);
    run_thread(other_thread, NULL);
    resume();
    after();
    note("running", running_ns);
    return 0;
}
