/*
 * After each kind of jump, the next call is a child of the frame that was jumped to, even one whose
 * large frame makes it look deeper than the dead ones.
 *
 * tree:
 *   main
 *     catcher x1000000
 *       middle x1000000
 *         jumper x1000000
 *       large_frame x1000000
 *     after
 */
#include "testing.h"

#include <setjmp.h>

extern void __longjmp_chk(sigjmp_buf target, int value) __attribute__((noreturn));

static sigjmp_buf target;

LEAF(after)

static NOINLINE void jumper(int kind)
{
    if (kind == 0)
        longjmp(target, 1);
    if (kind == 1)
        _longjmp(target, 1);
    if (kind == 2)
        siglongjmp(target, 1);
    __longjmp_chk(target, 1);
}

static NOINLINE void middle(int kind)
{
    jumper(kind);
}

static NOINLINE void large_frame(void)
{
    char buffer[8192];
    __asm__ volatile("" : : "r"(buffer) : "memory");
}

static NOINLINE void catcher(int round)
{
    if (sigsetjmp(target, round < 100) == 0)
        middle(round % 4);
    large_frame();
}

int main(void)
{
    for (int round = 0; round < 1000000; round++)
        catcher(round);
    after();
    return 0;
}
