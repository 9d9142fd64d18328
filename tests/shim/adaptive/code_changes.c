/* Prints how many bytes of a hot function change, and of one that is hot in a forked child. */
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
        for (int i = 0; i < 400000; i++)
            function();
        if (in_child)
            _exit(0);
    }
    wait(NULL);
    int changed = 0;
    for (size_t i = 0; i < sizeof before; i++)
        changed += before[i] != ((const unsigned char *)function)[i];
    return changed;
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
