/* A thread enters `outer` when there is no memory for its state, and `inner` when there is. */
#include "testing.h"

#include <sys/resource.h>

static struct rlimit usual;

LEAF(inner)
LEAF(in_next_thread)

static NOINLINE void outer(void)
{
    REQUIRE(setrlimit(RLIMIT_DATA, &usual) == 0);
    inner();
}

static UNTRACED void *starts_without_memory(void *unused)
{
    REQUIRE(getrlimit(RLIMIT_DATA, &usual) == 0);
    REQUIRE(setrlimit(RLIMIT_DATA, &(struct rlimit){1, usual.rlim_max}) == 0);
    outer();
    return unused;
}

static UNTRACED void *takes_its_state_over(void *unused)
{
    in_next_thread();
    return unused;
}

int main(void)
{
    run_thread(starts_without_memory, NULL);
    for (int i = 0; i < 3; i++)
        run_thread(takes_its_state_over, NULL);
    return 0;
}
