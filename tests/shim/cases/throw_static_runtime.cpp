/*
 * With its own copy of the C++ runtime, the program's catch passes through no wrapper.
 *
 * flags: -static-libstdc++ -static-libgcc
 * dropped: repaired_frames
 * tree:
 *   main
 *     catcher x500
 *       middle x500
 *         thrower x500
 *       handled x500
 */
#include "testing.h"

LEAF(handled)

static NOINLINE void thrower()
{
    throw 7;
}

static NOINLINE void middle()
{
    thrower();
}

static NOINLINE void catcher()
{
    try {
        middle();
    } catch (int value) {
        REQUIRE(value == 7);
        handled();
    }
}

int main()
{
    for (int round = 0; round < 500; round++)
        catcher();
}
