/*
 * A function gives up its large frame, and a signal arrives before it has jumped to the exit hook.
 * The handler runs above that frame's stack pointer, which is no sign of a longjmp.
 *
 * modes: exact count
 * dropped: signal_calls
 * tree:
 *   main
 *     large x1000000
 *       large x1000000
 *         handler x0+ ?
 *       leaf x1000000
 *         handler x0+ ?
 *       handler x0+ ?
 *     handler x0+ ?
 */
#include "testing.h"

#include <signal.h>
#include <sys/time.h>

LEAF(leaf)

static void handler(int number)
{
    (void)number;
}

static NOINLINE void large(int depth)
{
    {
        volatile char buffer[32768];
        buffer[depth] = 0;
        (void)buffer[depth];
    }
    if (depth) {
        large(depth - 1);
        leaf();
    }
}

int main(void)
{
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (volatile int i = 0, depth = 1; i < 1000000; i++)
        large(depth);
    signal(SIGALRM, SIG_IGN);
    return 0;
}
