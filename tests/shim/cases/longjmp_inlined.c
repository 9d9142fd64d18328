/*
 * The frames that a jump leaves may be inlined into the one that it returns to, and so share its
 * stack frame. The depth stays bounded.
 *
 * inlined: inlined
 * tree:
 *   main
 *     inlined x500
 *       jumper x500
 *     after x500
 */
#include "testing.h"

#include <setjmp.h>

static jmp_buf target;

LEAF(after)

static NOINLINE void jumper(void)
{
    longjmp(target, 1);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    jumper();
}

int main(void)
{
    for (volatile int round = 0; round < 500; round++) {
        if (setjmp(target) == 0)
            inlined();
        after();
    }
    return 0;
}
