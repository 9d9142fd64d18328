/*
 * A longjmp to the function that a block is in ends the block's span or suppression, unless the
 * setjmp is in that block too. A span with a handle waits for its end.
 *
 * tree:
 *   main
 *     spans
 *       whole
 *         request x3
 *           fail x3
 *         after x3
 *     suppresses
 *       after x3
 *     by_hand
 *       manual
 *         fail
 *         after
 */
#include "testing.h"
#include "treeprof.h"

#include <setjmp.h>

static sigjmp_buf target;

LEAF(after)

static NOINLINE void fail(void)
{
    siglongjmp(target, 1);
}

static NOINLINE void spans(void)
{
    TREEPROF_SPAN("whole");
    for (volatile int i = 0; i < 3; i++) {
        if (!sigsetjmp(target, 1)) {
            TREEPROF_SPAN("request");
            fail();
        }
        after();
    }
}

static NOINLINE void suppresses(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (!setjmp(target)) {
            TREEPROF_SUPPRESS_IF(true);
            fail();
        }
        after();
    }
}

static NOINLINE void by_hand(void)
{
    static treeprof_span span;
    if (!setjmp(target)) {
        span = TREEPROF_BEGIN("manual");
        fail();
    }
    after();
    TREEPROF_END(&span);
}

int main(void)
{
    spans();
    suppresses();
    by_hand();
    return 0;
}
