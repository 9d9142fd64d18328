/*
 * The catcher has no frame of its own in the tree.
 *
 * tree:
 *   main
 *     middle x500
 *       thrower x500
 *     handled x500
 *     after
 */
#include "testing.h"

LEAF(handled)
LEAF(after)

static NOINLINE void thrower()
{
    throw 1;
}

static NOINLINE void middle()
{
    thrower();
}

static NOINLINE UNTRACED void catcher()
{
    try {
        middle();
    } catch (int) {
        handled();
    }
}

int main()
{
    for (int round = 0; round < 500; round++)
        catcher();
    after();
}
