/*
 * The CPU time that the kernel gave a process while it was recorded. The shim, `treeprof ctl`, the
 * launcher and readers all take it from the same clocks.
 */
#ifndef FORMAT_CPU_TIME_H
#define FORMAT_CPU_TIME_H

#include <stdint.h>
#include <time.h>

struct cpu_time {
    uint64_t total_ns;
    /* Counted on scheduler ticks. Their ratio divides the total into user and system time. */
    uint64_t ticked_ns, ticked_user_ns;
};

/* The recorded time is `latest`, less `excluded`. */
struct cpu_account {
    struct cpu_time latest;   /* Stands still while recording is stopped. */
    struct cpu_time excluded; /* Before a reset, during stops, and treeprof's own. */
    uint64_t is_known;        /* 0 once a command came from where the clocks can't be read. */
};

typedef uint64_t cpu_clock_reader(clockid_t clock);

/* Of the calling process if `pid` is 0. The clock IDs are those of clock_getcpuclockid. */
static inline struct cpu_time cpu_time_read(uint32_t pid, cpu_clock_reader *read_ns)
{
    enum {
        CPUCLOCK_PROF,
        CPUCLOCK_VIRT,
        CPUCLOCK_SCHED
    };
    uint32_t process = ~pid << 3;
    struct cpu_time time;
    time.ticked_user_ns = read_ns((clockid_t)(process | CPUCLOCK_VIRT));
    time.ticked_ns = read_ns((clockid_t)(process | CPUCLOCK_PROF));
    time.total_ns = read_ns((clockid_t)(process | CPUCLOCK_SCHED));
    return time;
}

static inline struct cpu_time cpu_time_between(struct cpu_time from, struct cpu_time to)
{
    return (struct cpu_time){
        to.total_ns > from.total_ns ? to.total_ns - from.total_ns : 0,
        to.ticked_ns > from.ticked_ns ? to.ticked_ns - from.ticked_ns : 0,
        to.ticked_user_ns > from.ticked_user_ns ? to.ticked_user_ns - from.ticked_user_ns : 0};
}

/* Leaves out the time from `latest` until `now`. */
static inline void cpu_account_skip(struct cpu_account *account, struct cpu_time now)
{
    struct cpu_time skipped = cpu_time_between(account->latest, now);
    account->excluded.total_ns += skipped.total_ns;
    account->excluded.ticked_ns += skipped.ticked_ns;
    account->excluded.ticked_user_ns += skipped.ticked_user_ns;
    account->latest = now;
}

#endif
