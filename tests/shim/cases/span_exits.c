/*
 * A span ends however its block is left, and shares one tree with the functions.
 *
 * tree:
 *   main
 *     leave x4
 *       loop x7
 *         leaf x3
 *       after x2
 *     twice
 *       leaf
 *     leaf
 */
#include "treeprof.h"

static void leaf(void)
{
}

static void leave(int how)
{
    for (int i = 0; i < 2; i++) {
        TREEPROF_SPAN("loop");
        if (how == 0)
            return;
        if (i == 0 && how == 1)
            continue;
        if (i == 0)
            leaf();
        else if (how == 2)
            break;
        else if (how == 3)
            goto out;
        else {
            leaf();
            return;
        }
    }
out:;
    TREEPROF_SPAN("after");
}

static void twice(void)
{
    TREEPROF_FUNCTION();
    leaf();
}

int main(void)
{
    for (int how = 0; how < 4; how++)
        leave(how);
    twice();
    leaf();
    return 0;
}
