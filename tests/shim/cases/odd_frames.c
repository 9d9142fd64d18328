/*
 * No repair fires for an exit hook reached by a jump, inlined functions, alloca, arrays of variable
 * length, large or realigned frames, arguments on the stack, or calls back from libc.
 *
 * inlined: outer_inlined inner_inlined
 * tree:
 *   main
 *     ends_in_a_jump x3
 *       leaf x3
 *     outer_inlined x3
 *       inner_inlined x6
 *         leaf x6
 *     with_alloca x3
 *       leaf x6
 *       inner_inlined x3
 *         leaf x3
 *     with_array x3
 *       inner_inlined x9
 *         leaf x9
 *       leaf x3
 *     with_large_frame x3
 *       leaf x3
 *     realigned x3
 *       leaf x3
 *     with_stack_arguments x3
 *       leaf x3
 *     inlined_recursion x3
 *       inlined_recursion x3
 *         inlined_recursion x3
 *     compare x3
 */
#include "testing.h"

#include <alloca.h>

#define INLINED static inline __attribute__((always_inline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static volatile int two = 2;

LEAF(leaf)

static NOINLINE void ends_in_a_jump(void)
{
    leaf();
}

INLINED void inner_inlined(void)
{
    leaf();
}

INLINED void outer_inlined(void)
{
    inner_inlined();
    inner_inlined();
}

static NOINLINE void with_alloca(size_t size)
{
    leaf();
    USE(alloca(size));
    inner_inlined();
    USE(alloca(size));
    leaf();
}

static NOINLINE void with_array(size_t size)
{
    for (int shift = 0; shift <= two; shift++) {
        char array[size >> shift];
        USE(array);
        inner_inlined();
    }
    leaf();
}

static NOINLINE void with_large_frame(void)
{
    char buffer[1 << 20];
    USE(buffer);
    leaf();
}

static NOINLINE void realigned(void)
{
    _Alignas(4096) char buffer[64];
    USE(buffer);
    leaf();
}

static NOINLINE void with_stack_arguments(int count, ...)
{
    USE(&count);
    leaf();
}

static inline int inlined_recursion(int levels)
{
    return levels ? levels + inlined_recursion(levels - 1) / 2 : 0;
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

int main(void)
{
    for (size_t size = 100000; size >= 1000; size /= 10) {
        ends_in_a_jump();
        outer_inlined();
        with_alloca(size);
        with_array(size);
        with_large_frame();
        realigned();
        with_stack_arguments(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12);
        REQUIRE(inlined_recursion(two) == 2);
        qsort((int[]){2, 1}, 2, sizeof(int), compare);
    }
    return 0;
}
