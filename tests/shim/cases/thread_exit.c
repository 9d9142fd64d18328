/*
 * Frames that pthread_exit or cancellation leaves open get their time.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   exiting
 *     leave
 *   --- thread
 *   cancelled
 *     block
 * check: not timed or find("exiting/leave").wall_ns >= 19 * ms
 * check: not timed or find("cancelled/block").wait_ns >= 19 * ms
 * check: not timed or find("cancelled").wall_ns + 19 * ms <= find("main").wall_ns
 */
#include "testing.h"

#include <semaphore.h>

static sem_t blocked;

static void leave(void)
{
    sleep_ms(20);
    pthread_exit(NULL);
}

static void *exiting(void *unused)
{
    leave();
    return unused;
}

static void block(void)
{
    sem_post(&blocked);
    for (;;)
        pause();
}

static void *cancelled(void *unused)
{
    block();
    return unused;
}

int main(void)
{
    sem_init(&blocked, 0, 0);
    pthread_t thread = start_thread(cancelled, NULL);
    sem_wait(&blocked);
    sleep_ms(25);
    pthread_cancel(thread);
    void *result;
    pthread_join(thread, &result);
    REQUIRE(result == PTHREAD_CANCELED);
    run_thread(exiting, NULL);
    return 0;
}
