/* Calls `tiny` a known number of times, in the way that the argument names. */
#include "testing.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <treeprof.h>

enum {
    MANY = 400000,
    THREADS = 4
};

static atomic_bool is_over;
static atomic_long rounds;

LEAF(tiny)

static NOINLINE void calls(long count)
{
    while (count-- > 0)
        tiny();
}

static void *calls_many(void *unused)
{
    calls(MANY);
    return unused;
}

static UNTRACED void *calls_once(void *unused)
{
    tiny();
    return unused;
}

static void *calls_until_over(void *unused)
{
    for (; !is_over; rounds++)
        calls(MANY);
    return unused;
}

static void in_threads(void *(*body)(void *), void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(body, NULL);
    meanwhile();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

LEAF(nothing)

static void take_ten(void)
{
    for (char name[] = "0.taken"; name[0] <= '9'; name[0]++)
        REQUIRE(treeprof_take(name) == 0);
    is_over = 1;
}

static void with_gaps(void)
{
    treeprof_reset();
    calls(1);
    treeprof_stop();
    calls(10);
    treeprof_start();
    calls(100);
    TREEPROF_SUPPRESS_IF(1);
    calls(1000);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    if (strcmp(argv[1], "threads") == 0)
        in_threads(calls_many, nothing);
    calls(MANY);
    if (strcmp(argv[1], "churn") == 0) {
        for (int i = 0; i < 300; i++)
            in_threads(calls_once, nothing);
    } else if (strcmp(argv[1], "killed") == 0) {
        raise(SIGKILL);
    } else if (strcmp(argv[1], "gaps") == 0) {
        with_gaps();
    } else if (strcmp(argv[1], "fiber") == 0) {
        treeprof_fiber_switch(treeprof_fiber_create("fiber"));
        with_gaps();
    } else if (strcmp(argv[1], "fork") == 0) {
        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (child == 0) {
            calls(77);
            exit(0);
        }
        await_success(child);
    } else if (strcmp(argv[1], "take") == 0) {
        in_threads(calls_until_over, take_ten);
        printf("%ld\n", (rounds + 1) * MANY);
    }
    return 0;
}
