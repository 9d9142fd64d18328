/* A thread that fails if the process is still there a second after the destructors. */
#include "testing.h"

static volatile int started, destroyed;

static void *bystander(void *unused)
{
    started = 1;
    while (!destroyed)
        sleep_ms(1);
    sleep_ms(1000);
    _exit(9);
    return unused;
}

__attribute__((destructor)) static void destroy(void)
{
    destroyed = 1;
}

int main(void)
{
    start_thread(bystander, NULL);
    while (!started)
        sleep_ms(1);
    return 0;
}
