/*
 * A library that the program links: the loader starts it before the shim, and ends it after.
 */
#include "testing.h"

LEAF(leaf)

static __attribute__((constructor)) void library_starts(void)
{
    leaf();
}

static __attribute__((destructor)) void library_ends(void)
{
    leaf();
}
