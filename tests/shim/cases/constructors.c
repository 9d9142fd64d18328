/*
 * Calls before main and after it are recorded, from before libc's own set-up on.
 *
 * tree:
 *   earliest
 *     leaf
 *   constructor
 *     leaf
 *   main
 *   at_exit
 *   destructor
 *     leaf
 */
#include "testing.h"

LEAF(leaf)
LEAF(at_exit)

static void earliest(void)
{
    leaf();
}

static void (*const run_earliest)(void) __attribute__((used, section(".preinit_array"))) = earliest;

static __attribute__((constructor)) void constructor(void)
{
    leaf();
}

static __attribute__((destructor)) void destructor(void)
{
    leaf();
}

int main(void)
{
    return atexit(at_exit);
}
