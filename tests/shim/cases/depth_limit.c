/*
 * Past the depth limit each function has one flat node, and a jump out of there is followed.
 *
 * settings: max_depth=3
 * tree:
 *   main
 *     descend x2
 *       descend x2
 *         [deeper] x0+
 *           descend x6
 *           bottom x2
 *     after x2
 * check: not timed or profile.named("bottom")[0].self_wait_ns >= 19 * ms
 */
#include "testing.h"

#include <setjmp.h>

static jmp_buf target;

LEAF(after)

static NOINLINE void bottom(int jump)
{
    sleep_ms(10);
    if (jump)
        longjmp(target, 1);
}

static NOINLINE void descend(int levels, int jump)
{
    if (levels > 1)
        descend(levels - 1, jump);
    else
        bottom(jump);
    __asm__ volatile(""); /* Or the recursion may become a loop. */
}

int main(void)
{
    descend(5, 0);
    after();
    if (setjmp(target) == 0)
        descend(5, 1);
    after();
    return 0;
}
