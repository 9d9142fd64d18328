/* Ends, as the argument says, while one thread waits for a lock and another is idle. */
#include "known.h"

#include <signal.h>
#include <treeprof.h>

static pthread_mutex_t forgotten = PTHREAD_MUTEX_INITIALIZER, quiet = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static volatile int locker, idler;

NOINLINE void *deadlocked(void *unused)
{
    locker = gettid();
    pthread_mutex_lock(&forgotten);
    return unused;
}

NOINLINE void *idle(void *unused)
{
    pthread_mutex_lock(&quiet);
    idler = gettid();
    pthread_cond_wait(&never, &quiet);
    return unused;
}

int main(int count, char **words)
{
    REQUIRE(count == 2);
    long long start = read_ns(CLOCK_MONOTONIC), stopped = 0;
    pthread_mutex_lock(&forgotten);
    pthread_t thread = start_thread(deadlocked, NULL);
    start_thread(idle, NULL);
    await_sleeper(&locker);
    await_sleeper(&idler);
    if (strstr(words[1], "reset")) {
        sleep_ms(600);
        start = read_ns(CLOCK_MONOTONIC);
        treeprof_reset();
    }

    sleep_ms(100);
    if (strstr(words[1], "stop")) {
        treeprof_stop();
        stopped = -read_ns(CLOCK_MONOTONIC);
        sleep_ms(600);
        stopped += read_ns(CLOCK_MONOTONIC);
        treeprof_start();
    }
    if (strstr(words[1], "release")) {
        pthread_mutex_unlock(&forgotten);
        pthread_join(thread, NULL);
    }
    dprintf(1, "%lld\n", read_ns(CLOCK_MONOTONIC) - start - stopped);
    if (strstr(words[1], "kill"))
        raise(SIGKILL);
}
