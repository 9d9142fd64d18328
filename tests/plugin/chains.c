/* Tail calls that the program relies on, and others that only pass work on. Usage: chains STEPS */
#include "testing.h"

#include <setjmp.h>

#if __has_attribute(musttail)
#define MUST_JUMP __attribute__((musttail))
#else
#define MUST_JUMP
#endif

struct pair {
    long first, second;
};

long ping_in_other_file(long left);
struct pair make_in_other_file(long value);
void call_in_other_file(void (*callback)(void));

static jmp_buf escape;
static volatile long sink;

LEAF(leaf)

static NOINLINE int is_odd(long number);
static NOINLINE int is_even(long number)
{
    return number == 0 ? 1 : is_odd(number - 1);
}
static NOINLINE int is_odd(long number)
{
    return number == 0 ? 0 : is_even(number - 1);
}

NOINLINE long pong(long left)
{
    return left <= 0 ? 42 : ping_in_other_file(left - 1);
}

static void (*volatile operations[2])(long left);
static void add(long left)
{
    sink += left;
    if (left > 0)
        operations[left % 2](left - 1);
}
static void branch(long left)
{
    MUST_JUMP return operations[0](left);
}

static NOINLINE void give_up(void)
{
    leaf();
    longjmp(escape, 1);
}

static NOINLINE void pass_on(void)
{
    call_in_other_file(give_up);
}

static NOINLINE struct pair make(long value)
{
    return make_in_other_file(value + 1);
}

static NOINLINE void endless(long steps)
{
    operations[0] = add;
    operations[1] = branch;
    add(steps);
    printf("%d %ld %ld\n", is_even(steps), pong(steps), sink);
}

int main(int argc, char **argv)
{
    endless(number(argv[argc - 1]));
    for (volatile int round = 0; round < 100; round++) {
        if (setjmp(escape) == 0)
            pass_on();
        struct pair made = make(round);
        REQUIRE(made.first == round + 1 && made.second == -made.first);
    }
    return 0;
}
