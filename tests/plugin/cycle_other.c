/* The other file of cycle.c. */
#include "plugin/cycle.h"
#include "testing.h"

#include <setjmp.h>
#include <string.h>

static jmp_buf escape;

static long same(long value)
{
    return value;
}

static long give_up(long value)
{
    longjmp(escape, value >= 0);
}

static NOINLINE void take_detour(void)
{
    if (strcmp(detour, "tail-call") == 0)
        pass_on(same, 1);
    if (strcmp(detour, "return") == 0)
        pass_on(same, -1);
    if (strcmp(detour, "reenter") == 0)
        ping(0);
    if (strcmp(detour, "longjmp") != 0)
        return;
    if (setjmp(escape) == 0)
        pass_on(give_up, 1);
}

NOINLINE long pong(long left)
{
    take_detour();
    return ping(left);
}
