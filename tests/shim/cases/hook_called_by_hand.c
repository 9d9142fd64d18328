/*
 * A program may call the hooks itself, with a call site that is nowhere on its stack.
 *
 * tree:
 *   main
 *     target
 */
#include "testing.h"

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

LEAF(target)

int main(void)
{
    __cyg_profile_func_enter((void *)target, (char *)target + 1);
    __cyg_profile_func_exit((void *)target, (char *)target + 1);
    return 0;
}
