/*
 * A handler leaves by siglongjmp, often from inside a hook, and half the time from its own stack.
 * Recording goes on. A jump can fall between a call's hook and its body, and so add one call.
 *
 * dropped: signal_calls
 * tree:
 *   main
 *     work x0+
 *       leaf x0+
 *         on_timer x0+ ?
 *       on_timer x0+ ?
 *     on_timer x0+ ?
 *     landed x500
 *     after
 * check: retired or 0 <= calls("work") - noted("work") <= 500
 * check: calls("on_timer") + dropped("signal_calls") == 500
 */
#include "testing.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf target;
static char stack[1 << 16];
static volatile long work_calls;

LEAF(leaf)
LEAF(landed)
LEAF(after)

static void on_timer(int signal)
{
    siglongjmp(target, signal);
}

static NOINLINE void work(void)
{
    work_calls++;
    leaf();
}

int main(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_ONSTACK}, NULL);
    for (volatile int round = 0; round < 500; round++) {
        if (round == 250)
            sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
        if (sigsetjmp(target, 1) == 0) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50}, NULL);
            for (;;)
                work();
        }
        landed();
    }
    after();
    note("work", work_calls);
    return 0;
}
