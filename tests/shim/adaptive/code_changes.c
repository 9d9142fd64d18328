/* Tells whether a hot function's code was changed, and whether a forked child's retirement was. */
#include "testing.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

LEAF(hot)
LEAF(hot_in_child)

static UNTRACED int changes(void (*function)(void), int in_child)
{
    unsigned char before[48];
    memcpy(before, (const void *)function, sizeof before);
    if (!in_child || fork() == 0) {
        for (int i = 0; i < 100000; i++)
            function();
        if (in_child)
            _exit(0);
    }
    wait(NULL);
    return memcmp(before, (const void *)function, sizeof before) != 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    /* Its /proc/self/mem then belongs to root. */
    if (argc > 1)
        REQUIRE((getuid() != 0 || setuid(65534) == 0) && prctl(PR_SET_DUMPABLE, 0) == 0);
    printf("%d\n", changes(hot, 0));
    if (argc == 1)
        printf("%d\n", changes(hot_in_child, 1));
    return 0;
}
