/*
 * A library whose function names come from -DNAME, so that two builds have the same layout.
 */
#include "testing.h"

#define JOINED(prefix, name) prefix##name
#define PREFIXED(prefix, name) JOINED(prefix, name)

static NOINLINE void PREFIXED(inside_, NAME)(void)
{
    __asm__ volatile("");
}

int run(void)
{
    PREFIXED(inside_, NAME)();
    return 0;
}
