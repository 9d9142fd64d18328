/*
 * An instrumented handler on a 50 µs timer, first on the thread's stack, then on one below it, then
 * on one above. The interrupted counts are exact, and each handler call is recorded or counted.
 *
 * dropped: signal_calls
 * tree:
 *   main
 *     on_timer x0+ ?
 *       in_handler x0+ ?
 *     busy x3
 *       on_timer x0+ ?
 *         in_handler x0+ ?
 *       work x300000
 *         on_timer x0+ ?
 *           in_handler x0+ ?
 *         leaf x300000
 *           on_timer x0+ ?
 *             in_handler x0+ ?
 *     after
 * check: retired or calls("on_timer") + calls("in_handler") + dropped("signal_calls") == noted("n")
 */
#include "testing.h"

#include <signal.h>
#include <sys/time.h>

enum {
    STACK_SIZE = 1 << 16,
    MOST_SIGNALS = 5000 /* So that a slow machine makes progress too. */
};

static volatile long signals, signals_before;

LEAF(leaf)
LEAF(in_handler)
LEAF(after)

static UNTRACED void set_timer(long microseconds)
{
    struct timeval period = {0, microseconds};
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void on_timer(int signal)
{
    (void)signal;
    if (++signals - signals_before == MOST_SIGNALS)
        set_timer(0);
    in_handler();
}

static NOINLINE void work(void)
{
    leaf();
}

static NOINLINE void busy(void *stack)
{
    if (stack)
        REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
    signals_before = signals;
    set_timer(50);
    for (int i = 0; i < 100000; i++)
        work();
    while (signals == signals_before)
        continue;
    set_timer(0);
}

int main(void)
{
    static char low[STACK_SIZE];
    char high[STACK_SIZE];
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timer, .sa_flags = SA_ONSTACK}, NULL);
    busy(NULL);
    busy(low);
    busy(high);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    after();
    note("n", 2 * signals);
    return 0;
}
