#include "shim/core/cpu_account.h"

#include "shim/file/arena.h"
#include "shim/os/clock.h"

enum {
    REFRESH_NS = 20000000
};

static struct cpu_time at_load;
static long loaded_pid;
static uint64_t next_refresh;

struct cpu_time cpu_account_read(void)
{
    return cpu_time_read(0, clock_ns);
}

void cpu_account_note_load(void)
{
    at_load = cpu_account_read();
    loaded_pid = SYS(SYS_getpid);
}

void cpu_account_start(struct cpu_time before_creation)
{
    struct cpu_account *account = &arena->process.cpu;
    /* The clocks of a forked child start at 0. */
    struct cpu_time start = arena->process.pid == loaded_pid ? at_load : (struct cpu_time){0};
    *account =
        (struct cpu_account){.latest = arena->process.control.stopped ? start : before_creation,
                             .excluded = start,
                             .is_known = before_creation.total_ns != 0};
    cpu_account_skip(account, cpu_account_read());
}

void cpu_account_refresh(uint64_t now)
{
    uint64_t due = LOAD(next_refresh);
    if (likely(now < due) || !SWAP_IF(next_refresh, due, now + ns_to_ticks(REFRESH_NS)))
        return;
    struct cpu_time time = cpu_account_read();
    if (!LOAD(arena->process.control.stopped))
        arena->process.cpu.latest = time;
}

void cpu_account_exclude(uint64_t ns)
{
    if (!LOAD(arena->process.control.stopped))
        __atomic_fetch_add(&arena->process.cpu.excluded.total_ns, ns, __ATOMIC_RELAXED);
}
