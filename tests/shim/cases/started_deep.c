/*
 * Recording starts five frames deep. The paths are whole, and earlier calls don't count.
 *
 * settings: paused=1
 * tree:
 *   main x0
 *     descend x0
 *       descend x0
 *         descend x0
 *           descend x0
 *             inside
 *     after
 */
#include "testing.h"

#include <treeprof.h>

LEAF(before)
LEAF(inside)
LEAF(after)

static void descend(int levels)
{
    if (levels > 1) {
        descend(levels - 1);
        __asm__ volatile(""); /* Or the recursion may become a loop. */
        return;
    }
    treeprof_start();
    inside();
}

int main(void)
{
    before();
    descend(4);
    after();
    return 0;
}
