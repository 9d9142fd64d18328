/*
 * Makes some calls, waits, and ends as its argument says. With "block" it waits to be killed.
 */
#include "testing.h"

#include <signal.h>

LEAF(step)

static void end(const char *how)
{
    if (strcmp(how, "block") == 0) {
        REQUIRE(write(STDOUT_FILENO, "blocked\n", 8) == 8);
        sleep_ms(100000);
    }
    if (strcmp(how, "_exit") == 0)
        _exit(5);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "segv") == 0)
        *(volatile int *)number("8") = 0;
    raise((int)number(how));
}

static void work(const char *how)
{
    for (int i = 0; i < 1000; i++)
        step();
    end(how);
}

int main(int argc, char **argv)
{
    work(argv[argc - 1]);
    return 0;
}
