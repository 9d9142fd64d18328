/*
 * Changes its surroundings as its first argument says: with a second, before its first call.
 */
#include "testing.h"

LEAF(before)
LEAF(after)

static UNTRACED void disturb(const char *what)
{
    if (strcmp(what, "chdir") == 0)
        REQUIRE(chdir("/") == 0);
    if (strcmp(what, "clearenv") == 0)
        REQUIRE(clearenv() == 0);
    if (strcmp(what, "setuid") == 0)
        REQUIRE(setuid(65534) == 0);
    if (strcmp(what, "close") == 0)
        closefrom(0);
}

UNTRACED int main(int argc, char **argv)
{
    int early = argc > 2;
    if (early)
        disturb(argv[1]);
    before();
    if (!early)
        disturb(argv[1]);
    /* With the streams closed, this would land in a file that took their numbers. */
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        REQUIRE((write(stream, "output\n", 7) < 0) == (strcmp(argv[1], "close") == 0));
    after();
    return 0;
}
