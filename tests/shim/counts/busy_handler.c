/* A timer's handler counts its calls, while treeprof takes snapshots or runs a callback. */
#include "testing.h"
#include "treeprof.h"

#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t handled;

LEAF(in_callback)

static void on_alarm(int signal)
{
    (void)signal;
    handled++;
}

static int on_node(const struct treeprof_node *node, void *context)
{
    (void)node, (void)context;
    for (int seen = handled; handled < seen + 3;)
        in_callback();
    return 0;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    signal(SIGALRM, on_alarm);
    raise(SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    if (strcmp(argv[1], "callback") == 0)
        REQUIRE(treeprof_visit(on_node, NULL) == 0);
    else
        while (handled < 10)
            REQUIRE(treeprof_snapshot("snapshot") == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%d\n", handled);
    return 0;
}
