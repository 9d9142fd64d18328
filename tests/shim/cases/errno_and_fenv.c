/*
 * Neither errno nor the floating-point state changes in a slow path: the first call of a process, a
 * thread and a child, new nodes, growth, both limits, a long gap, and a jump.
 *
 * flags: -lm
 * settings: max_depth=14 max_memory=1M
 * warnings: 0 1 2
 * tree:
 *   --- process
 *   --- thread
 *   left x0+
 *     ...
 *   ...
 *   --- thread
 *   leaf
 *   --- process
 *   leaf
 * check: retired or calls("left") + calls("right") == 2**16 - 1
 */
#include "testing.h"

#include <fenv.h>
#include <setjmp.h>

#define UNCHANGED()                                                         \
    REQUIRE(errno == EDOM && fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO && \
            fegetround() == FE_UPWARD)

static jmp_buf target;

LEAF(leaf)

static UNTRACED void set_state(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    fesetround(FE_UPWARD);
    errno = EDOM;
}

static void right(int levels);

static NOINLINE void left(int levels)
{
    UNCHANGED();
    if (levels > 1) {
        left(levels - 1);
        right(levels - 1);
    }
    UNCHANGED();
}

static NOINLINE void right(int levels)
{
    UNCHANGED();
    if (levels > 1) {
        right(levels - 1);
        left(levels - 1);
    }
}

static NOINLINE void sleep_and_jump(void)
{
    sleep_ms(2);
    leaf();
    longjmp(target, 1);
}

static UNTRACED void *first_call(void *unused)
{
    set_state();
    leaf();
    UNCHANGED();
    return unused;
}

UNTRACED int main(void)
{
    set_state();
    left(1);
    UNCHANGED();
    run_thread(first_call, NULL);
    pid_t child = fork();
    if (child == 0)
        exit(first_call(NULL) != NULL);
    await_success(child);
    set_state();
    left(15);
    right(15);
    if (setjmp(target) == 0)
        sleep_and_jump();
    UNCHANGED();
    return 0;
}
