/* A library whose exit handler runs after the shim's, and needs its thread. */
#include "testing.h"

static pthread_t worker;

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void end_worker(pthread_t thread)
{
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, NULL) == 0);
}

static void at_exit(int status, void *unused)
{
    (void)status, (void)unused;
    sleep_ms(1500); /* Until the thread is back in its wait, so that it takes a signal. */
    end_worker(worker);
    puts("joined");
}

__attribute__((constructor)) static void start(void)
{
    /* The first cancellation installs glibc's handler, which must come back after the seal. */
    end_worker(start_thread(idle, NULL));
    worker = start_thread(idle, NULL);
    on_exit(at_exit, NULL);
}
