#include "shim/features/sampling/perf_clock.h"

#include "shim/os/interrupt.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    MOST_SIGNALS = 2048,
    FEWEST_SIGNALS = 64,
    THREADS_THAT_MAY_BLOCK = 64
};

/*
 * How many signals one event may send. They pile up while a thread blocks them with a raw system
 * call, and once the queue is full the kernel sends SIGIO, which ends the program.
 */
static uint64_t signal_budget(void)
{
    uint64_t share = system_limit(RLIMIT_SIGPENDING) / THREADS_THAT_MAY_BLOCK;
    return share < MOST_SIGNALS ? share : MOST_SIGNALS;
}

static long open_event(uint64_t period_ns)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = PERF_ATTR_SIZE_VER0,
                                         .config = PERF_COUNT_SW_CPU_CLOCK,
                                         .sample_period = period_ns,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1,
                                         .remove_on_exec = 1};
    return SYS(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool signal_this_thread(long fd)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)SYS(SYS_gettid)};
    return SYS(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
           SYS(SYS_fcntl, fd, F_SETSIG, SAMPLING_SIGNAL) == 0 &&
           SYS(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0;
}

bool perf_clock_open(struct perf_clock *clock, uint64_t period_ns, uint64_t cpu_ns)
{
    perf_clock_close(clock);
    uint64_t signals = signal_budget();
    /* A seccomp filter may answer perf_event_open by killing the program. */
    if (signals < FEWEST_SIGNALS || SYS(SYS_prctl, PR_GET_SECCOMP) > 0)
        return false;
    long fd = open_event(period_ns);
    if (fd < 0)
        return false;
    long mapping = SYS(SYS_mmap, NULL, MIN_PAGE_SIZE, PROT_READ, MAP_SHARED, fd, 0);
    if (!system_failed(mapping)) {
        *clock = (struct perf_clock){(void *)mapping, cpu_ns + signals * 3 / 4 * period_ns};
        if (!signal_this_thread(fd) || SYS(SYS_ioctl, fd, PERF_EVENT_IOC_REFRESH, signals) < 0)
            perf_clock_close(clock);
    }
    SYS(SYS_close, fd);
    return clock->mapping;
}

void perf_clock_close(struct perf_clock *clock)
{
    void *mapping = __atomic_exchange_n(&clock->mapping, NULL, __ATOMIC_RELAXED);
    if (mapping)
        system_unmap(mapping, MIN_PAGE_SIZE);
}
