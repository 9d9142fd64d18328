/*
 * The stack of an abandoned coroutine becomes part of a thread's: a new thread's, or its own
 * thread's. What runs there afterwards is the thread's.
 *
 * tree:
 *   --- thread
 *   main
 *     abandon_on_local_stack
 *     run_to_the_end
 *       after
 *     after
 *   --- thread
 *   worker
 *     after
 *   --- fiber
 *   abandoned
 *   --- fiber
 *   abandoned
 *   --- fiber
 *   finishes
 */
#include "testing.h"

#include <ucontext.h>

enum {
    STACK_SIZE = 1 << 18
};

static _Alignas(4096) char first_stack[STACK_SIZE], second_stack[STACK_SIZE];
static ucontext_t home, coroutine;

LEAF(after)
LEAF(finishes)

static void abandoned(void)
{
    swapcontext(&coroutine, &home);
}

static UNTRACED NOINLINE void run(void (*body)(void), void *stack)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    coroutine.uc_link = &home;
    makecontext(&coroutine, body, 0);
    swapcontext(&home, &coroutine);
}

static NOINLINE void abandon_on_local_stack(void)
{
    char stack[STACK_SIZE];
    run(abandoned, stack);
}

static NOINLINE void run_to_the_end(void)
{
    volatile char padding[4096];
    padding[0] = 0;
    run(finishes, second_stack);
    after();
    padding[1] = padding[0];
}

static void *worker(void *unused)
{
    after();
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    run(abandoned, first_stack);
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, first_stack, STACK_SIZE) == 0);
    REQUIRE(pthread_create(&thread, &attributes, worker, NULL) == 0);
    pthread_join(thread, NULL);

    abandon_on_local_stack();
    run_to_the_end();
    after();
    return 0;
}
