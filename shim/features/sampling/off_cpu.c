#include "shim/features/sampling/off_cpu.h"

#include "shim/os/clock.h"

#include <sys/resource.h>

static int64_t total_off_cpu_ns(void)
{
    uint64_t monotonic_ns = clock_ns(CLOCK_MONOTONIC);
    return (int64_t)(monotonic_ns - clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

static long voluntary_switches(void)
{
    struct rusage usage = {0};
    SYS(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static uint64_t take(struct off_cpu *off, int64_t total_ns, int64_t most_ns)
{
    for (int64_t taken = LOAD(off->taken_ns);;) {
        int64_t ns = total_ns - taken < most_ns ? total_ns - taken : most_ns;
        if (ns <= 0)
            return 0;
        if (SWAP_IF(off->taken_ns, taken, taken + ns))
            return (uint64_t)ns;
    }
}

void off_cpu_start(struct off_cpu *off)
{
    int64_t total_ns = total_off_cpu_ns();
    *off = (struct off_cpu){
        .taken_ns = total_ns, .sampled_ns = total_ns, .sampled_switches = voluntary_switches()};
}

uint64_t off_cpu_take_queued(struct off_cpu *off, int64_t most_ns)
{
    int64_t total_ns = total_off_cpu_ns();
    long switches = voluntary_switches();
    /* If it never blocked, all its time off the CPU was queued. The watcher may be starved too. */
    int64_t queued_ns = switches == off->sampled_switches
                            ? total_ns - off->sampled_ns
                            : (int64_t)(LOAD(off->queue_ns) - LOAD(off->queue_taken_ns));
    int64_t left_ns = queued_ns > most_ns ? queued_ns - most_ns : 0;
    queued_ns -= left_ns;
    off->sampled_ns = total_ns - left_ns;
    off->sampled_switches = switches;
    if (queued_ns > 0)
        __atomic_fetch_add(&off->queue_taken_ns, queued_ns, __ATOMIC_RELAXED);
    return take(off, total_ns, queued_ns);
}

uint64_t off_cpu_take_rest(struct off_cpu *off, uint64_t monotonic_ns, uint64_t cpu_ns)
{
    PUBLISH(off->queue_taken_ns, LOAD(off->queue_ns));
    return take(off, (int64_t)(monotonic_ns - cpu_ns), INT64_MAX);
}
