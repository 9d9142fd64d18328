/*
 * A sleep just before a reset or start, or just after a stop, is no part of the work beside it.
 *
 * modes: exact adaptive
 * tree:
 *   main x0
 *     after_reset x0
 *     before_stop
 *     after_start x0
 * check: find("main/after_reset").cpu_ns > 17 * ms
 * check: find("main/before_stop").cpu_ns > 17 * ms
 * check: find("main/after_start").cpu_ns > 17 * ms
 */
#include "testing.h"
#include "treeprof.h"

static NOINLINE void after_reset(void)
{
    sleep_ms(200);
    treeprof_reset();
    spin_ms(20);
}

static NOINLINE void before_stop(void)
{
    spin_ms(20);
    treeprof_stop();
    sleep_ms(200);
}

static NOINLINE void after_start(void)
{
    sleep_ms(200);
    treeprof_start();
    spin_ms(20);
}

int main(void)
{
    after_reset();
    before_stop();
    after_start();
    return 0;
}
