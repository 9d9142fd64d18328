/*
 * A timer's handler forks, mostly in the middle of a hook. The child returns from the handler and
 * makes a few calls more, while the parent goes on too. The argument names a limit to use up.
 */
#include "testing.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>

enum {
    FORKS = 150
};

static volatile sig_atomic_t forks, is_child;

LEAF(leaf)
LEAF(in_child)

static NOINLINE void branch(void)
{
    leaf();
}

static UNTRACED void arm(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
}

static UNTRACED void on_alarm(int signal)
{
    (void)signal;
    pid_t child = forks % 2 ? fork() : _Fork();
    REQUIRE(child >= 0);
    is_child = child == 0;
    if (!is_child && ++forks < FORKS)
        arm();
}

int main(int argc, char **argv)
{
    long calls = 1;
    branch();
    signal(SIGALRM, on_alarm);
    if (argc > 1) {
        int resource = strcmp(argv[1], "data") == 0 ? RLIMIT_DATA : RLIMIT_AS;
        REQUIRE(setrlimit(resource, &(struct rlimit){1, 1}) == 0);
    }
    arm();
    for (; forks < FORKS && !is_child; calls++)
        branch();
    if (is_child) {
        /* Most have no need of a profile, which keeps the test quick. */
        if (forks % 30 == 0)
            in_child();
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        REQUIRE(status == 0);
    dprintf(STDOUT_FILENO, "%ld\n", calls);
    return 0;
}
