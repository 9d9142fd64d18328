/*
 * The program ends while other threads are inside hooks.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   busy
 *     tick x1000+
 *   --- thread
 *   busy
 *     tick x1000+
 * check: retired or calls("tick") >= noted("ticks")
 */
#include "testing.h"

static volatile long ticks[2];

LEAF(tick)

static void *busy(void *counter)
{
    for (;;) {
        tick();
        ++*(volatile long *)counter;
    }
    return NULL;
}

int main(void)
{
    start_thread(busy, (void *)&ticks[0]);
    start_thread(busy, (void *)&ticks[1]);
    while (ticks[0] < 1000 || ticks[1] < 1000)
        sleep_ms(1);
    note("ticks", ticks[0] + ticks[1]);
    return 0;
}
