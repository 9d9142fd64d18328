/*
 * A coroutine is never resumed, and its stack and context go to a new one, which leaves by
 * setcontext. The arguments of makecontext arrive whole.
 *
 * tree:
 *   --- thread
 *   main
 *     after x2
 *   --- fiber
 *   abandoned
 *     stuck
 *   --- fiber
 *   successor
 *     leave
 */
#include "testing.h"

#include <ucontext.h>

static char stack[1 << 18];
static ucontext_t home, coroutine;

LEAF(after)

static void stuck(void)
{
    swapcontext(&coroutine, &home);
}

static void abandoned(void)
{
    stuck();
}

static void leave(void)
{
    setcontext(&home);
}

static void successor(int a, int b, int c, int d, int e, int f, int g, int h, int i)
{
    printf("%d %d %d %d %d %d %d %d %d\n", a, b, c, d, e, f, g, h, i);
    leave();
}

static UNTRACED void prepare(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
}

int main(void)
{
    prepare();
    makecontext(&coroutine, abandoned, 0);
    swapcontext(&home, &coroutine);
    after();
    prepare();
    makecontext(&coroutine, (void (*)(void))successor, 9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    swapcontext(&home, &coroutine);
    after();
    return 0;
}
