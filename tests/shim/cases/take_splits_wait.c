/*
 * A sleep just before a take is no part of the work after it.
 *
 * modes: exact
 * tree:
 *   main x0
 * check: find("main").cpu_ns > 17 * ms
 */
#include "testing.h"
#include "treeprof.h"

int main(void)
{
    sleep_ms(1000);
    (void)treeprof_take("first.treeprof");
    spin_ms(20);
    return 0;
}
