/* Programs that a sampler on the scheduler's tick gets wrong, or that a perf event could harm. */
#include "scenarios.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static UNTRACED void spin_a_moment(void)
{
    for (int i = 0; i < 2000; i++)
        __asm__ volatile("");
}

/* The coarse clock moves on with each tick. */
static NOINLINE UNTRACED void across_ticks(void)
{
    for (long start = read_ns(CLOCK_MONOTONIC_COARSE); read_ns(CLOCK_MONOTONIC_COARSE) == start;)
        spin_a_moment();
}

static NOINLINE UNTRACED void between_ticks(long ns)
{
    for (long end = read_ns(CLOCK_MONOTONIC) + ns; read_ns(CLOCK_MONOTONIC) < end;)
        spin_a_moment();
}

static NOINLINE void in_step(void)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    long between_ns = 0;
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 800000000) {
        across_ticks();
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        between_ticks(tick.tv_nsec / 2);
        between_ns += read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    note("between_ticks_ns", between_ns);
}

static NOINLINE UNTRACED void in_kernel(int zeros)
{
    read_zeros_ms(zeros, 10);
    END_OF_FRAME();
}

UNTRACED BUSY(in_user_mode, 10)

    static NOINLINE void both_modes(void)
{
    int zeros = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 30; i++) {
        in_kernel(zeros);
        in_user_mode();
    }
}

static void mask_all(int how)
{
    unsigned long all = ~0UL;
    REQUIRE(syscall(SYS_rt_sigprocmask, how, &all, NULL, sizeof all) == 0);
}

static void exec_with_signals_blocked(void)
{
    mask_all(SIG_BLOCK);
    spin_ms(30);
    execle("/proc/self/exe", "ticks", "unblock", NULL, (char *[]){NULL});
    REQUIRE(!"exec failed");
}

static void unblock(void)
{
    mask_all(SIG_UNBLOCK);
}

static void queue_of_signals(void)
{
    mask_all(SIG_BLOCK);
    spin_ms(300);
    unsigned long set = 1UL << 31;
    long count = 0;
    while (syscall(SYS_rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set) > 0)
        count++;
    note("queued", count);
}

BUSY(busy, 300)

/* Runs the rest of the command where perf_event_open is fatal. */
static void sandbox(char **command)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    execv(command[0], command);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    SCENARIO(in_step)
    SCENARIO(both_modes)
    SCENARIO(exec_with_signals_blocked)
    SCENARIO(unblock)
    SCENARIO(queue_of_signals)
    SCENARIO(busy)
    if (strcmp(argv[1], "sandbox") == 0)
        sandbox(argv + 2);
    return 2;
}
