/*
 * Code that is not instrumented may begin a span in one function and end it in another. A span
 * that longjmp leaves is closed.
 *
 * tree:
 *   main
 *     transaction
 *       leaf
 *     jumper
 *       jumped over
 *     leaf x2
 * dropped: repaired_frames
 */
#include "treeprof.h"

#include <setjmp.h>

#define PLAIN __attribute__((no_instrument_function, noinline))

static treeprof_span span;
static jmp_buf back;

__attribute__((noinline)) static void leaf(void)
{
}

PLAIN static void open_transaction(void)
{
    volatile char large[512];
    large[0] = 0;
    span = TREEPROF_BEGIN("transaction");
    large[1] = large[0];
}

PLAIN static void close_transaction(void)
{
    TREEPROF_END(&span);
}

__attribute__((noinline)) static void jumper(void)
{
    TREEPROF_SPAN("jumped over");
    longjmp(back, 1);
}

int main(void)
{
    open_transaction();
    leaf();
    close_transaction();
    leaf();
    if (!setjmp(back))
        jumper();
    leaf();
    return 0;
}
