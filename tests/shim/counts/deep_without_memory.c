/* Recurses when no memory can be had for the frames. Only the innermost call calls at_bottom. */
#include "testing.h"

#include <sys/resource.h>

LEAF(at_bottom)

static NOINLINE void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        at_bottom();
}

int main(void)
{
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){1, 1}) == 0);
    descend(900);
    return 0;
}
