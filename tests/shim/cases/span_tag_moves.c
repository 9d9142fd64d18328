/*
 * A tag moves the call and what follows; what came before stays. Tags are copied.
 *
 * tree:
 *   main
 *     handle x0
 *       early x3
 *     handle[a] x2
 *       late x2
 *     handle[b]
 *       late
 * check: find("main/handle[a]").counters == {"rows": 2}
 * check: not timed or find("main/handle[b]").wall_ns >= 2 * ms
 */
#include "treeprof.h"

#include <unistd.h>

static void early(void)
{
}

static void late(void)
{
    usleep(2000);
}

static void handle(char letter)
{
    char tag[] = {letter, 0};
    early();
    TREEPROF_TAG(tag);
    tag[0] = '?';
    TREEPROF_COUNT("rows", 1);
    late();
}

int main(void)
{
    handle('a');
    handle('b');
    handle('a');
    return 0;
}
