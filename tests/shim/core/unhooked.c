/* unhooked MS STEP...: in each `work`, a thread with no hooks spins for MS, and main for 100 ms. */
#include "testing.h"
#include "treeprof.h"

#include <signal.h>

static long worker_ms;

static UNTRACED void *worker(void *unused)
{
    spin_ms(worker_ms);
    return unused;
}

static NOINLINE void work(void)
{
    run_thread(worker, NULL);
    spin_ms(100);
}

static NOINLINE void read_zeros(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + 200000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
}

/* Runs a command with $PPID standing for this process, as a user would from outside. */
static void outside(const char *command)
{
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(1);
    }
    await_success(child);
}

static void step(const char *name)
{
    if (strcmp(name, "work") == 0)
        work();
    else if (strcmp(name, "system") == 0)
        read_zeros();
    else if (strcmp(name, "stop") == 0)
        treeprof_stop();
    else if (strcmp(name, "start") == 0)
        treeprof_start();
    else if (strcmp(name, "reset") == 0)
        treeprof_reset();
    else if (strncmp(name, "snapshot ", 9) == 0)
        REQUIRE(treeprof_snapshot(name + 9) == 0);
    else if (strncmp(name, "take ", 5) == 0)
        REQUIRE(treeprof_take(name + 5) == 0);
    else if (strcmp(name, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(name, "_exit") == 0)
        _exit(0);
    else
        outside(name);
}

int main(int argc, char **argv)
{
    worker_ms = number(argv[1]);
    for (int i = 2; i < argc; i++)
        step(argv[i]);
    return 0;
}
