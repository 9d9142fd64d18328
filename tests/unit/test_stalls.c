/* Which waits earn a function the right to keep its hooks. The clocks and the kernel are fakes. */
#define TREEPROF_SHIM
#define TREEPROF_DISABLE
#include "shim/core/adaptive/adaptive.h"
#include "shim/core/timing.h"
#include "shim/os/clock.h"
#include "tests/unit/suite.h"

#include <sys/resource.h>

enum {
    FUNCTION = 0x1000,
    WAIT_NS = 100000
};

static uint64_t wall_ns = 1;
static struct rusage usage;
static struct live_node node = {.key = FUNCTION};
static struct live_tree tree = {.current = &node};
static struct thread thread = {.timed = true, .track = &thread.own, .own.tree = &tree};

uint64_t __wrap_clock_ns(clockid_t clock);
__typeof__(system_call) __wrap_system_call, __real_system_call;
void __wrap_clock_refine(void), __wrap_cpu_account_refresh(void);

uint64_t __wrap_clock_ns(clockid_t clock)
{
    return clock == CLOCK_MONOTONIC ? wall_ns : 1;
}

long __wrap_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    if (number != SYS_getrusage)
        return __real_system_call(number, a, b, c, d, e, f);
    *(struct rusage *)b = usage;
    return 0;
}

void __wrap_clock_refine(void)
{
}
void __wrap_cpu_account_refresh(void)
{
}

static void start(void)
{
    static struct adaptive tables;
    static struct arena_head head;
    adaptive = &tables;
    arena = &head;
    tick_clock = (struct clock){2000, 1ULL << 32, 1ULL << 32, LIVE_CLOCK_MONOTONIC, false};
    timing_start(&thread);
    tree.last_ticks = wall_ns;
}

/* With neither a sleep nor a preemption, the host of a virtual machine took the time. */
static bool wait_is_credited(uint64_t (*charge)(struct thread *), int sleeps, int preemptions)
{
    uint64_t score = table_get(&adaptive->scores, FUNCTION);
    wall_ns += WAIT_NS;
    usage.ru_nvcsw += sleeps;
    usage.ru_nivcsw += preemptions;
    charge(&thread);
    return table_get(&adaptive->scores, FUNCTION) != score;
}

START_TEST(only_a_sleep_is_a_stall)
{
    ck_assert(wait_is_credited(timing_charge, 1, 0));
    ck_assert(!wait_is_credited(timing_charge, 0, 0));
    ck_assert(!wait_is_credited(timing_charge, 0, 1));
}
END_TEST

START_TEST(the_shims_sleep_is_nobodys_stall)
{
    ck_assert(!wait_is_credited(timing_charge_overhead, 1, 0));
    ck_assert(!wait_is_credited(timing_charge, 0, 0));
}
END_TEST

START_TEST(a_preemption_of_the_shim_hides_no_stall)
{
    ck_assert(!wait_is_credited(timing_charge_overhead, 0, 1));
    ck_assert(wait_is_credited(timing_charge, 1, 0));
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("stalls");
    tcase_add_checked_fixture(cases, start, NULL);
    tcase_add_test(cases, only_a_sleep_is_a_stall);
    tcase_add_test(cases, the_shims_sleep_is_nobodys_stall);
    tcase_add_test(cases, a_preemption_of_the_shim_hides_no_stall);
    return run_cases("stalls", cases);
}
