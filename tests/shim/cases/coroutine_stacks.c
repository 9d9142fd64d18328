/*
 * Coroutines on stacks below and above the thread's own each get a tree, and end through uc_link.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   scheduler
 *     resume x8
 *     between x4
 *   --- fiber
 *   low_body
 *     step x3
 *       yield x3
 *     finish
 *   --- fiber
 *   high_body
 *     step x3
 *       yield x3
 *     finish
 */
#include "testing.h"

#include <ucontext.h>

enum {
    STACK_SIZE = 1 << 18
};

static _Alignas(4096) char stacks[3][STACK_SIZE];
static ucontext_t home, contexts[2];

LEAF(between)
LEAF(finish)

static void yield(ucontext_t *self)
{
    swapcontext(self, &home);
}

static void step(ucontext_t *self)
{
    yield(self);
}

static void low_body(void)
{
    for (int i = 0; i < 3; i++)
        step(&contexts[0]);
    finish();
}

static void high_body(void)
{
    for (int i = 0; i < 3; i++)
        step(&contexts[1]);
    finish();
}

static void resume(ucontext_t *context)
{
    swapcontext(&home, context);
}

static UNTRACED void prepare(ucontext_t *context, char *stack, void (*body)(void))
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    context->uc_link = &home;
    makecontext(context, body, 0);
}

static void *scheduler(void *unused)
{
    prepare(&contexts[0], stacks[0], low_body);
    prepare(&contexts[1], stacks[2], high_body);
    for (int round = 0; round < 4; round++) {
        resume(&contexts[0]);
        between();
        resume(&contexts[1]);
    }
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstack(&attributes, stacks[1], STACK_SIZE) == 0);
    REQUIRE(pthread_create(&thread, &attributes, scheduler, NULL) == 0);
    return pthread_join(thread, NULL);
}
