/*
 * Far past the depth limit the counts stay exact, and the way back is found.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   body
 *     descend
 *       ...
 *     after
 * check: retired or calls("descend") == 100000
 * check: calls("bottom") == 1
 * check: retired or profile.named("[deeper]")[0].depth == 1025
 */
#include "testing.h"

LEAF(bottom)
LEAF(after)

static NOINLINE void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        bottom();
    __asm__ volatile(""); /* Or the recursion may become a loop. */
}

static void *body(void *unused)
{
    descend(100000);
    after();
    return unused;
}

int main(void)
{
    run_thread_with_stack(body, 64 << 20);
    return 0;
}
