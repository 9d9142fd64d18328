/*
 * An exit with no entry is ignored, at the top and further in.
 *
 * dropped: unmatched_exits
 * tree:
 *   outer
 *     before
 *     after
 * check: dropped("unmatched_exits") == 2
 */
#include "testing.h"

void __cyg_profile_func_exit(void *function, void *call_site);

LEAF(before)
LEAF(after)
LEAF(never_entered)

static NOINLINE UNTRACED void stray_exit(void)
{
    __cyg_profile_func_exit((void *)never_entered, __builtin_return_address(0));
    __asm__ volatile("");
}

static NOINLINE void outer(void)
{
    before();
    stray_exit();
    after();
}

UNTRACED int main(void)
{
    outer();
    stray_exit();
    return 0;
}
