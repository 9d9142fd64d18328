/*
 * A destructor that runs while the stack unwinds is a child of the frame that owns the object.
 * Under clang the frames below that are still open then, and no catch has begun.
 *
 * dropped: repaired_frames
 * tree:
 *   main
 *     owner x3
 *       middle x3
 *         thrower x3
 *       Guard::~Guard x3
 *         release x3
 *     after x3
 */
#include "testing.h"

LEAF(release)
LEAF(after)

struct Guard {
    NOINLINE ~Guard()
    {
        release();
    }
};

static NOINLINE void thrower()
{
    throw 1;
}

static NOINLINE void middle()
{
    thrower();
}

static NOINLINE void owner()
{
    Guard guard;
    middle();
}

int main()
{
    for (int round = 0; round < 3; round++) {
        try {
            owner();
        } catch (int) {
            after();
        }
    }
}
