/*
 * Usage: many_coroutines COUNT ended|abandoned|jumping|unseen. With "jumping" two stacks take turns
 * by _longjmp, as in many coroutine libraries, and with "unseen" by code that calls nothing.
 */
#include "testing.h"

#include <setjmp.h>
#include <ucontext.h>

static char stack[1 << 18];
static ucontext_t home, coroutine;
static jmp_buf places[2];
static void *builtin_places[2][5];
static const char *how;

LEAF(leaf)
LEAF(after)

static UNTRACED NOINLINE void jump_unseen(int to)
{
    __builtin_longjmp(builtin_places[to], 1);
}

static NOINLINE void switch_to(int to)
{
    if (strcmp(how, "jumping") == 0) {
        if (_setjmp(places[!to]) == 0)
            _longjmp(places[to], 1);
    } else if (__builtin_setjmp(builtin_places[!to]) == 0) {
        jump_unseen(to);
    }
}

static void take_turns(void)
{
    for (;;) {
        leaf();
        switch_to(0);
    }
}

static void once(void)
{
    leaf();
    if (strcmp(how, "abandoned") == 0)
        swapcontext(&coroutine, &home);
}

static UNTRACED NOINLINE void start(void (*body)(void))
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, body, 0);
    swapcontext(&home, &coroutine);
}

static NOINLINE void first_turn(void)
{
    if (strcmp(how, "jumping") == 0) {
        if (_setjmp(places[0]) == 0)
            start(take_turns);
    } else if (__builtin_setjmp(builtin_places[0]) == 0) {
        start(take_turns);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    how = argv[2];
    int turns = strcmp(how, "ended") != 0 && strcmp(how, "abandoned") != 0;
    for (long i = 0; i < number(argv[1]); i++) {
        if (!turns)
            start(once);
        else if (i == 0)
            first_turn();
        else
            switch_to(1);
    }
    after();
    note_memory();
    return 0;
}
