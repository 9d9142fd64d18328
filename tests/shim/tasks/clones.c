/* Makes a child with clone(), in the way that is named. Parent and child both call step(). */
#include "testing.h"

#include <sched.h>
#include <signal.h>

enum {
    CALLS = 50000,
    STACK_SIZE = 256 * 1024
};

static const char *ending;
static pid_t child_tid;

LEAF(step)
LEAF(afterwards)

static NOINLINE void steps(void)
{
    for (int i = 0; i < CALLS; i++)
        step();
}

static int in_child(void *unused)
{
    (void)unused;
    steps();
    if (strcmp(ending, "exec") == 0)
        execl("/bin/true", "true", NULL);
    if (strcmp(ending, "_exit") == 0)
        _exit(0);
    return 0;
}

static NOINLINE void run(int flags, char *stack)
{
    pid_t child =
        clone(in_child, stack + STACK_SIZE, flags | SIGCHLD, NULL, NULL, NULL, &child_tid);
    steps();
    await_success(child);
}

/* CPU time of the fastest of some rounds of calls. */
static UNTRACED long time_calls(void)
{
    long best = 0;
    for (int round = 0; round < 5; round++) {
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < 10000; i++)
            afterwards();
        long ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
        best = !best || ns < best ? ns : best;
    }
    return best;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    /* Above the frames of the parent, which must not look as if a jump had left them. */
    char stack[STACK_SIZE];
    ending = argv[2];
    int flags = (strstr(argv[1], "vm") ? CLONE_VM : 0) |
                (strstr(argv[1], "vfork") ? CLONE_VFORK : 0) |
                (strstr(argv[1], "cleartid") ? CLONE_CHILD_CLEARTID : 0) |
                (strstr(argv[1], "newpid") ? CLONE_NEWPID : 0);
    child_tid = 1;
    note("ns_before", time_calls());
    run(flags, stack);
    REQUIRE(child_tid == !(flags & CLONE_CHILD_CLEARTID));
    note("ns_after", time_calls());
    return 0;
}
