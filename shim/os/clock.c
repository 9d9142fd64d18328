#include "shim/os/clock.h"

#include "shim/os/lookup.h"
#include "shim/os/machine.h"
#include "shim/os/settings.h"
#include "shim/os/system.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum {
    GAP_NS = 2000,
    FIRST_CALIBRATION_NS = 100000
};

struct clock tick_clock = {GAP_NS, 1ULL << 32, 1ULL << 32, .kind = LIVE_CLOCK_MONOTONIC};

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

#define CLOCK_SOURCES "/sys/devices/system/clocksource/clocksource0/"

/* Changes only rax and rdx. The vDSO, like the shim, uses no vector registers. */
// clang-format off
__asm__(".pushsection .text\n"
        BEGIN_FUNCTION("clock_monotonic_saving_registers")
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp saved, rcx, rsi, rdi, r8, r9, r10, r11\n"
        "    push %\\saved\n"
        "    .endr\n"
        "    and $-16, %rsp\n"
        "    mov $1, %edi\n" /* CLOCK_MONOTONIC */
        "    call clock_ns\n"
        "    lea -56(%rbp), %rsp\n"
        "    .irp saved, r11, r10, r9, r8, rdi, rsi, rcx\n"
        "    pop %\\saved\n"
        "    .endr\n"
        "    pop %rbp\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        END_FUNCTION("clock_monotonic_saving_registers")
        ".popsection\n");
// clang-format on

static bool tsc_is_invariant(void)
{
    enum {
        INVARIANT_TSC = 1 << 8
    };
    unsigned unused, features = 0;
    return __get_cpuid(0x80000007, &unused, &unused, &unused, &features) &&
           features & INVARIANT_TSC;
}

static bool lists_tsc(const char *sources)
{
    for (const char *at = sources; *at; at++) {
        const char *after = at == sources || at[-1] == ' ' ? text_after(at, "tsc") : NULL;
        if (after && (*after == ' ' || *after == '\n'))
            return true;
    }
    return false;
}

/*
 * The kernel checks that the TSC is steady and the same on every core, and drops it from its list
 * if not. A virtual machine's kernel may prefer another clock all the same.
 */
static bool counter_is_reliable(void)
{
    char sources[256];
    if (system_read_file(CLOCK_SOURCES "current_clocksource", sources, sizeof sources) &&
        lists_tsc(sources))
        return true;
    bool has_list =
        system_read_file(CLOCK_SOURCES "available_clocksource", sources, sizeof sources);
    return (!has_list || lists_tsc(sources)) && tsc_is_invariant();
}
#else
#define VDSO_CLOCK "__kernel_clock_gettime"

static bool counter_is_reliable(void)
{
    return true;
}
#endif

/* A fine clock shows the time that reading it takes. */
static bool cpu_clock_is_coarse(void)
{
    enum {
        LEAST_READS = 8,
        LONGEST_WAIT_NS = 50000
    };
    uint64_t start = clock_ns(CLOCK_MONOTONIC), last = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int reads = 0; reads < LEAST_READS || clock_ns(CLOCK_MONOTONIC) - start < LONGEST_WAIT_NS;
         reads++) {
        uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (now != last && now - last < COARSE_CPU_STEP_NS / 10)
            return false;
        last = now;
    }
    return true;
}

void clock_choose(void)
{
    if (first.ticks)
        return; /* Inherited through fork. */
    vdso_clock_gettime = (__typeof__(vdso_clock_gettime))lookup_in_vdso(VDSO_CLOCK);
    if (settings.options.clock == OPTION_CLOCK_AUTO && counter_is_reliable())
        tick_clock.kind = LIVE_CLOCK_COUNTER;
    tick_clock.cpu_is_coarse = cpu_clock_is_coarse();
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
    process->coarse_cpu_clock = tick_clock.cpu_is_coarse;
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
