/* Computes in calls far shorter than a step of a coarse CPU clock, and then waits. */
#include "testing.h"

#include <poll.h>

static NOINLINE void step(void)
{
    for (long end = read_ns(CLOCK_MONOTONIC) + 300000; read_ns(CLOCK_MONOTONIC) < end;)
        continue;
}

static NOINLINE void compute(void)
{
    for (int i = 0; i < 300; i++)
        step();
}

/* Blocks just after the CPU clock has moved, when a CPU timer is most likely to be on its way. */
static NOINLINE void block(void)
{
    spin_ms(1);
    REQUIRE(poll(NULL, 0, 40) == 0);
}

int main(void)
{
    compute();
    for (int i = 0; i < 5; i++)
        block();
    return 0;
}
