/*
 * Children of posix_spawn, system and popen leave the parent's path intact. The instrumented one
 * writes a file, and the shells write none.
 *
 * native: yes
 * tree:
 *   --- process
 *   main
 *     launch
 *       after x3
 *   --- process
 *   main
 *     in_child
 * check: len({process.run for process in profile.processes}) == 1
 */
#include "testing.h"

#include <spawn.h>

LEAF(after)
LEAF(in_child)

static void launch(char *self)
{
    pid_t child;
    REQUIRE(posix_spawn(&child, self, NULL, NULL, (char *[]){self, "child", NULL}, environ) == 0);
    await_success(child);
    after();
    REQUIRE(system("echo from the shell; exit 4") == 4 << 8);
    after();
    REQUIRE(pclose(popen("true", "r")) == 0);
    after();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        in_child();
    else
        launch(argv[0]);
    return 0;
}
