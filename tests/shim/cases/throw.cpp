/*
 * After a throw through several frames, and a rethrow, the next call is a child of the catcher.
 *
 * tree:
 *   main
 *     catcher x500
 *       rethrower x500
 *         middle x500
 *           thrower x500
 *         noticed x500
 *       large_frame x500
 *       after x500
 */
#include "testing.h"

LEAF(noticed)
LEAF(after)

static NOINLINE void large_frame()
{
    char buffer[8192];
    __asm__ volatile("" : : "r"(buffer) : "memory");
}

static NOINLINE void thrower(int value)
{
    throw value;
}

static NOINLINE void middle(int value)
{
    thrower(value);
}

static NOINLINE void rethrower(int value)
{
    try {
        middle(value);
    } catch (...) {
        noticed();
        throw;
    }
}

static NOINLINE int catcher(int value)
{
    int caught = 0;
    try {
        rethrower(value);
    } catch (int thrown) {
        large_frame();
        caught = thrown;
    }
    after();
    return caught;
}

int main()
{
    int sum = 0;
    for (int round = 0; round < 500; round++)
        sum += catcher(round);
    printf("%d\n", sum);
}
