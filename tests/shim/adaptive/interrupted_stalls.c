/* A tiny function stalls, and another thread gives a command during each stall. */
#include "testing.h"

#include <semaphore.h>
#include <treeprof.h>

static sem_t may_go_on;

LEAF(hot)

/* Nothing in its code shows that it may wait. */
static NOINLINE void stalls(int waits)
{
    static int (*volatile wait_for)(sem_t *) = sem_wait;
    while (waits && wait_for(&may_go_on) != 0)
        continue;
}

static UNTRACED void *give_command(void *unused)
{
    sleep_ms(20);
    treeprof_start();
    sem_post(&may_go_on);
    return unused;
}

int main(void)
{
    sem_init(&may_go_on, 0, 0);
    for (int i = 0; i < 20; i++) {
        pthread_t thread = start_thread(give_command, NULL);
        stalls(1);
        pthread_join(thread, NULL);
    }
    for (int i = 0; i < 500000; i++) {
        hot();
        stalls(0);
    }
    return 0;
}
