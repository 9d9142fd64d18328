/*
 * A library that throws and catches, for a host that has no C++ runtime.
 */
#include "testing.h"

LEAF(handled)

static NOINLINE void thrower()
{
    throw 42;
}

static NOINLINE void middle()
{
    thrower();
}

extern "C" int run()
{
    try {
        middle();
    } catch (int value) {
        handled();
        return value;
    }
    return 0;
}
