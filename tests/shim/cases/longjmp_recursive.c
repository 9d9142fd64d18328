/*
 * A jump between two levels of one function.
 *
 * tree:
 *   main
 *     descend x3
 *       descend x3
 *         descend x3
 *           descend x3
 *         landed x3
 *       returned x3
 */
#include "testing.h"

#include <setjmp.h>

static jmp_buf target;

LEAF(landed)
LEAF(returned)

static NOINLINE void descend(int level)
{
    if (level == 4)
        longjmp(target, 1);
    if (level == 2) {
        if (setjmp(target) != 0) {
            landed();
            return;
        }
    }
    descend(level + 1);
    returned();
}

int main(void)
{
    for (int round = 0; round < 3; round++)
        descend(1);
    return 0;
}
