/* A handler forks while the program is mostly inside hooks. Each child returns from it. */
#include "testing.h"

#include <signal.h>
#include <sys/time.h>

LEAF(leaf)
LEAF(in_handler)
LEAF(in_child)

static volatile sig_atomic_t forks, is_child;

UNTRACED static void arm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 300}}, NULL);
}

static void on_alarm(int signal)
{
    (void)signal;
    pid_t child = forks % 2 ? fork() : _Fork();
    if (child == 0) {
        is_child = 1;
        in_handler();
        return;
    }
    await_success(child);
    if (++forks < 40)
        arm();
}

int main(void)
{
    signal(SIGALRM, on_alarm);
    arm();
    while (forks < 40 && !is_child)
        leaf();
    if (is_child) {
        in_child();
        _exit(0);
    }
    return 0;
}
