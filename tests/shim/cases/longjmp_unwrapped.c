/*
 * The compiler's own jump calls no library function, so only the stack gives it away.
 *
 * native: yes
 * dropped: repaired_frames
 * tree:
 *   main
 *     catcher x500
 *       middle x500
 *         jumper x500
 *       small_frame x250
 *       large_frame x250
 *     after
 * check: dropped("repaired_frames") == 1000
 */
#include "testing.h"

static void *target[5];

LEAF(small_frame)
LEAF(after)

static NOINLINE void large_frame(void)
{
    char buffer[8192];
    __asm__ volatile("" : : "r"(buffer) : "memory");
}

static NOINLINE void jumper(void)
{
    __builtin_longjmp(target, 1);
}

static NOINLINE void middle(void)
{
    jumper();
}

static NOINLINE void catcher(volatile int round)
{
    if (__builtin_setjmp(target) == 0)
        middle();
    if (round % 2)
        small_frame();
    else
        large_frame();
}

int main(void)
{
    for (int round = 0; round < 500; round++)
        catcher(round);
    after();
    return 0;
}
