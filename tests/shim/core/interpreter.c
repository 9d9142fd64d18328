/*
 * Makes the calls that a script on stdin asks for, so that a model can predict the tree.
 *   a to h  call that function     .  return     T  run what follows, up to its ".", in a thread
 *   1 to 9  jump that many frames up
 */
#include "testing.h"

#include <setjmp.h>

enum {
    MOST_DEPTH = 256
};

struct stack {
    jmp_buf frames[MOST_DEPTH];
};

static char script[1 << 20];
static const char *next = script;

static void (*const functions[8])(struct stack *, int);

static void *in_thread(void *unused);

static inline UNTRACED void follow(struct stack *stack, int depth)
{
    REQUIRE(depth < MOST_DEPTH);
    setjmp(stack->frames[depth]);
    for (char step; (step = *next++) != '.';) {
        if (step == 'T')
            run_thread(in_thread, NULL);
        else if (step <= '9')
            longjmp(stack->frames[depth - (step - '0')], 1);
        else
            functions[step - 'a'](stack, depth + 1);
    }
}

#define FUNCTION(name, frame_size)                      \
    static void name(struct stack *stack, int depth)    \
    {                                                   \
        char frame[frame_size];                         \
        __asm__ volatile("" : : "r"(frame) : "memory"); \
        follow(stack, depth);                           \
    }

FUNCTION(a, 1)
FUNCTION(b, 1)
FUNCTION(c, 16)
FUNCTION(d, 64)
FUNCTION(e, 200)
FUNCTION(f, 1000)
FUNCTION(g, 4096)
FUNCTION(h, 20000)

static void (*const functions[8])(struct stack *, int) = {a, b, c, d, e, f, g, h};

static void *in_thread(void *unused)
{
    struct stack stack;
    follow(&stack, 0);
    return unused;
}

int main(void)
{
    static struct stack stack;
    REQUIRE(fread(script, 1, sizeof script, stdin) > 0);
    follow(&stack, 0);
    return 0;
}
