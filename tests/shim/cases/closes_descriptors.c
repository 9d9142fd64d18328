/*
 * The program sees no descriptor of the shim's. It closes them all and opens others, which stay
 * untouched while the tree grows.
 *
 * tree:
 *   main
 *     grow
 *       ...
 * check: retired or calls("grow") + calls("fork_path") == 2**14 - 1 + 2**13 - 1
 */
#include "testing.h"

#include <sys/stat.h>

enum {
    FILES = 20
};

static void grow(int levels);

static void fork_path(int levels)
{
    grow(levels);
}

static void grow(int levels)
{
    if (levels > 1) {
        grow(levels - 1);
        fork_path(levels - 1);
    }
}

int main(void)
{
    printf("first free descriptor: %d\n", dup(STDOUT_FILENO));
    closefrom(3);
    for (int i = 0; i < FILES; i++)
        REQUIRE(open("own.txt", O_RDWR | O_CREAT, 0600) == 3 + i);
    grow(14);
    for (int i = 0; i < FILES; i++) {
        struct stat status;
        REQUIRE(fstat(3 + i, &status) == 0 && status.st_size == 0);
    }
    REQUIRE(dup(STDOUT_FILENO) == 3 + FILES);
    return 0;
}
