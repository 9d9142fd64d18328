/*
 * Ten levels around one sleep.
 */
#include "testing.h"

static NOINLINE void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        sleep_ms(100);
}

int main(void)
{
    descend(10);
    return 0;
}
