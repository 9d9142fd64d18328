#include "testing.h"

LEAF(leaf)

static void *in_thread(void *unused)
{
    leaf();
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    for (long i = 0; i < number(argv[1]); i++)
        run_thread(in_thread, NULL);
    pid_t child = fork();
    if (child == 0)
        leaf();
    else
        await_success(child);
    return 0;
}
