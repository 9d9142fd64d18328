/*
 * One node per call path.
 *
 * tree:
 *   main
 *     branch x3
 *       leaf x6
 *     leaf
 */
#include <stdio.h>

static int leaf(int value)
{
    return value + 1;
}

static int branch(int value)
{
    return leaf(leaf(value));
}

int main(void)
{
    int value = 0;
    for (int i = 0; i < 3; i++)
        value = branch(value);
    printf("%d\n", leaf(value));
    return 0;
}
