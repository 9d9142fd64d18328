/*
 * A context that was saved further up the same stack is a jump, and no coroutine.
 *
 * tree:
 *   main
 *     middle x3
 *       jumper x3
 *     after x3
 */
#include "testing.h"

#include <ucontext.h>

static ucontext_t saved;
static volatile int jumped;

LEAF(after)

static NOINLINE void jumper(void)
{
    jumped = 1;
    setcontext(&saved);
}

static NOINLINE void middle(void)
{
    jumper();
}

int main(void)
{
    for (volatile int round = 0; round < 3; round++) {
        jumped = 0;
        getcontext(&saved);
        if (!jumped)
            middle();
        after();
    }
    return 0;
}
