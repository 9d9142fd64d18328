/*
 * Sealing sends the program no SIGCHLD, and its buffered output appears once.
 *
 * tree:
 *   main
 */
#include "testing.h"

#include <signal.h>

static UNTRACED void on_child(int signal)
{
    _exit(signal);
}

int main(void)
{
    signal(SIGCHLD, on_child);
    REQUIRE(waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    printf("still in the buffer");
    return 0;
}
