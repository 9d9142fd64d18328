#include "shim/os/clock.h"

#include "shim/os/lookup.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"

enum {
    GAP_NS = 2000,
    FIRST_CALIBRATION_NS = 100000
};

struct clock tick_clock = {GAP_NS, 1ULL << 32, 1ULL << 32, LIVE_CLOCK_MONOTONIC};

static int (*vdso_clock_gettime)(clockid_t clock, struct timespec *time);
static struct live_clock_point first, latest;
static uint64_t next_refinement;

uint64_t clock_ns(clockid_t clock)
{
    struct timespec time = {0};
    if (vdso_clock_gettime)
        vdso_clock_gettime(clock, &time);
    else
        SYS(SYS_clock_gettime, clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t clock_thread_cpu_ns(uint32_t tid)
{
    enum {
        PER_THREAD_SCHEDULER_CLOCK = 6
    };
    return clock_ns((clockid_t)(~tid << 3 | PER_THREAD_SCHEDULER_CLOCK));
}

#if defined(__x86_64__)
#define VDSO_CLOCK "__vdso_clock_gettime"

/* The kernel has checked that the TSC is steady, and the same on every core. */
static bool counter_is_reliable(void)
{
    char source[16];
    system_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                     sizeof source);
    return text_equal(source, "tsc\n");
}
#else
#define VDSO_CLOCK "__kernel_clock_gettime"

static bool counter_is_reliable(void)
{
    return true;
}
#endif

void clock_choose(void)
{
    if (first.ticks)
        return; /* Inherited through fork. */
    vdso_clock_gettime = (__typeof__(vdso_clock_gettime))lookup_in_vdso(VDSO_CLOCK);
    if (settings.options.clock == OPTION_CLOCK_AUTO && counter_is_reliable())
        tick_clock.kind = LIVE_CLOCK_COUNTER;
}

/* Reads both clocks at once. Keeps the best of a few tries, as an interrupt may come between. */
static struct live_clock_point read_point(void)
{
    struct live_clock_point best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t before = clock_ticks(), ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t spread = clock_ticks() - before;
        if (spread <= best_spread) {
            best_spread = spread;
            best.ticks = tick_clock.kind == LIVE_CLOCK_COUNTER ? before + spread / 2 : ns;
            best.monotonic_ns = ns;
        }
    }
    return best;
}

static uint64_t fixed_point_ratio(uint64_t above, uint64_t below)
{
    while (above >> 32) {
        above /= 2;
        below /= 2;
    }
    return (above << 32) / (below ? below : 1);
}

static void use_point(struct live_process *process, struct live_clock_point point)
{
    uint64_t ticks = point.ticks - first.ticks, ns = point.monotonic_ns - first.monotonic_ns;
    latest = point;
    tick_clock.ns_per_tick = fixed_point_ratio(ns, ticks);
    tick_clock.ticks_per_ns = fixed_point_ratio(ticks, ns);
    tick_clock.gap_ticks = ns_to_ticks(GAP_NS);
    process->latest[(process->latest_count + 1) % 2] = point;
    PUBLISH(process->latest_count, process->latest_count + 1);
}

void clock_calibrate(struct live_process *process)
{
    if (!first.ticks) {
        first = read_point();
        do
            latest = read_point();
        while (latest.monotonic_ns - first.monotonic_ns < FIRST_CALIBRATION_NS);
    }
    process->clock = tick_clock.kind;
    process->first = first;
    use_point(process, latest);
    next_refinement = 0;
}

void clock_refine(struct live_process *process, uint64_t now)
{
    uint64_t due = LOAD(next_refinement);
    if (likely(now < due) || !SWAP_IF(next_refinement, due, now + (now - first.ticks)))
        return;
    struct live_clock_point point = read_point();
    uint64_t expected = ticks_to_ns(point.ticks - first.ticks);
    uint64_t actual = point.monotonic_ns - first.monotonic_ns;
    /* A larger difference means that the counter has jumped, as it does over a suspend. */
    if (expected > actual - actual / 32 && expected < actual + actual / 32)
        use_point(process, point);
}
