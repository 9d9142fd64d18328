/* Commands that come while some system time is still waiting for a tick to stand for it. */
#include "scenarios.h"
#include "treeprof.h"

enum {
    WINDOWS = 300,
    WORKERS = 16
};

static int zeros;
static pthread_barrier_t barrier;

static NOINLINE void in_kernel(long ms)
{
    static char buffer[1 << 20];
    for (long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
}

/* Reads the CPU clock seldom, as that is a system call. */
static NOINLINE void in_user_mode(long ms)
{
    for (long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("");
}

/* The lengths vary, so that the windows keep no step with the tick. */
static NOINLINE void windows(void)
{
    unsigned long seed = 1;
    long user_ns = 0, kernel_ns = 0;
    for (int i = 0; i < WINDOWS; i++) {
        treeprof_start();
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        in_user_mode(1 + next_random(&seed) % 3);
        long middle = read_ns(CLOCK_THREAD_CPUTIME_ID);
        in_kernel(2);
        user_ns += middle - start;
        kernel_ns += read_ns(CLOCK_THREAD_CPUTIME_ID) - middle;
        treeprof_stop();
    }
    note("in_user_mode", user_ns);
    note("in_kernel", kernel_ns);
}

static void windows_on_a_fiber(void)
{
    treeprof_stop();
    treeprof_fiber_switch(treeprof_fiber_create("fiber"));
    windows();
}

static void *worker(void *unused)
{
    for (int i = 0; i < 10; i++) {
        in_kernel(1);
        in_user_mode(1);
    }
    in_kernel(3);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    in_user_mode(10);
    return unused;
}

static void reset_by_another_thread(void)
{
    pthread_t workers[WORKERS];
    pthread_barrier_init(&barrier, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_thread(worker, NULL);
    pthread_barrier_wait(&barrier);
    long start = read_ns(CLOCK_PROCESS_CPUTIME_ID);
    treeprof_reset();
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    note("since_reset", read_ns(CLOCK_PROCESS_CPUTIME_ID) - start);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    zeros = open("/dev/zero", O_RDONLY);
    SCENARIO(windows)
    SCENARIO(windows_on_a_fiber)
    SCENARIO(reset_by_another_thread)
    return 2;
}
