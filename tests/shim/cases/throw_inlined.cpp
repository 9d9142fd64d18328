/*
 * Under clang a frame that is inlined into the catcher may stay open, but the depth is bounded.
 *
 * dropped: repaired_frames
 * inlined: inlined
 * tree gcc:
 *   main
 *     catcher
 *       inlined x500
 *         thrower x500
 *       handled x500
 *     after
 * tree clang:
 *   main
 *     catcher
 *       ...
 *     after
 * check: calls("thrower") == calls("handled") == 500
 * check: calls("inlined") == (0 if lean else 500)
 * check: max(node.depth for node in profile.nodes if node.kind == "function") <= 5
 */
#include "testing.h"

LEAF(handled)
LEAF(after)

static NOINLINE void thrower()
{
    throw 1;
}

static inline __attribute__((always_inline)) void inlined()
{
    thrower();
}

static NOINLINE void catcher()
{
    for (int round = 0; round < 500; round++) {
        try {
            inlined();
        } catch (int) {
            handled();
        }
    }
}

int main()
{
    catcher();
    after();
}
