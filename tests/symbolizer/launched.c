/* For the tests of `run`: the first argument says how to behave. */
#include "testing.h"

#include <signal.h>

static volatile sig_atomic_t interruptions;

LEAF(work)
LEAF(late_work)

static UNTRACED void count_signal(int signal)
{
    (void)signal;
    interruptions++;
}

static NOINLINE void block(void)
{
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
    for (;;)
        pause();
}

/* Exits with the number of times that it was interrupted, once a moment passes without more. */
static NOINLINE int count_interruptions(void)
{
    signal(SIGINT, count_signal);
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
    while (!interruptions)
        sleep_ms(1);
    sleep_ms(200);
    return interruptions;
}

/* The child goes on after `run` has ended, until the file `go` appears. */
static NOINLINE void outlive(void)
{
    int started[2];
    char byte;
    REQUIRE(pipe(started) == 0);
    if (fork() != 0) {
        close(started[1]);
        REQUIRE(read(started[0], &byte, 1) == 0);
        return;
    }
    work();
    closefrom(0);
    for (int i = 0; i < 6000 && access("go", F_OK) != 0; i++)
        sleep_ms(10);
    late_work();
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    work();
    if (strcmp(how, "block") == 0)
        block();
    if (strcmp(how, "count") == 0)
        return count_interruptions();
    if (strcmp(how, "outlive") == 0)
        outlive();
    if (strcmp(how, "exec") == 0)
        execv(argv[2], argv + 2);
    if (strcmp(how, "_exit") == 0) {
        sleep_ms(200);
        _exit(3);
    }
    return (int)number(how);
}
