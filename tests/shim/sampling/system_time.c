/* Commands that come while some system time is still waiting for a tick to stand for it. */
#include "scenarios.h"
#include "treeprof.h"

#include <sys/mman.h>

enum {
    WINDOWS = 300,
    WORKERS = 16
};

static int zeros, is_in_long_call;
static long long_call_ns;
static pthread_barrier_t barrier;

static NOINLINE void in_kernel(long ms)
{
    read_zeros_ms(zeros, ms);
    END_OF_FRAME();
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

/* One system call of about 100 ms or more. */
static NOINLINE void long_call(void)
{
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    __atomic_store_n(&is_in_long_call, 1, __ATOMIC_RELEASE);
    REQUIRE(mmap(NULL, 600 << 20, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
    long_call_ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

static void *makes_long_call(void *unused)
{
    in_kernel(30);
    long_call();
    in_user_mode(10);
    return unused;
}

static void command_in_long_call(void (*command)(void))
{
    pthread_t thread = start_thread(makes_long_call, NULL);
    while (!__atomic_load_n(&is_in_long_call, __ATOMIC_ACQUIRE))
        sleep_ms(1);
    sleep_ms(2);
    command();
    pthread_join(thread, NULL);
    note("long_call", long_call_ns);
}

static void stop_in_long_call(void)
{
    command_in_long_call(treeprof_stop);
}

static void reset_in_long_call(void)
{
    command_in_long_call(treeprof_reset);
}

static void start_in_long_call(void)
{
    treeprof_stop();
    command_in_long_call(treeprof_start);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    zeros = open("/dev/zero", O_RDONLY);
    SCENARIO(windows)
    SCENARIO(windows_on_a_fiber)
    SCENARIO(reset_by_another_thread)
    SCENARIO(stop_in_long_call)
    SCENARIO(reset_in_long_call)
    SCENARIO(start_in_long_call)
    return 2;
}
