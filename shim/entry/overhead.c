#include "shim/entry/overhead.h"

#include "shim/core/compiler_hooks.h"
#include "shim/core/thread.h"
#include "shim/os/clock.h"

enum {
    ROUNDS = 9,
    CALLS = 100,
    INDEX_SLOTS = 4
};

/* Not on the stack, which may be a small one. */
static struct {
    struct thread thread;
    struct live_tree tree;
    struct live_node caller, callee, *index[INDEX_SLOTS];
    struct frame frames[2];
    uint64_t epoch;
} bench;

static uint64_t inside_ps, outside_ps;

static NEVER_INLINE void empty_function(void)
{
    __cyg_profile_func_enter((void *)empty_function, __builtin_return_address(0));
    __cyg_profile_func_exit((void *)empty_function, __builtin_return_address(0));
    IN_ORDER();
}

static void set_up(enum fast_path path)
{
    struct thread *thread = &bench.thread;
    bench.epoch = 1;
    bench.callee = (struct live_node){.key = (uintptr_t)empty_function, .parent = &bench.caller};
    bench.index[tree_hash(&bench.caller, bench.callee.key, 0) % INDEX_SLOTS] = &bench.callee;
    bench.frames[0] =
        (struct frame){.key = FRAME_SPECIAL, .node = &bench.caller, .sp = UINTPTR_MAX};
    bench.tree.current = &bench.caller;
    thread->own = (struct track){.top = bench.frames,
                                 .last = bench.frames + 1,
                                 .frames = bench.frames,
                                 .index = bench.index,
                                 .index_mask = INDEX_SLOTS - 1,
                                 .tree = &bench.tree};
    thread->track = &thread->own;
    thread->epoch = &bench.epoch;
    thread->epoch_seen = bench.epoch;
    thread->fast_path = path;
    thread->timed = thread_times_calls();
    thread_leave(thread);
}

struct round {
    uint64_t ticks, callee_ticks;
};

static void call_repeatedly(void)
{
    for (int call = 0; call < CALLS; call++)
        empty_function();
}

static void read_clock_repeatedly(void)
{
    for (int call = 0; call < CALLS; call++)
        (void)clock_ticks();
}

/* The quickest round counts: the others were interrupted. */
static struct round time_rounds(enum fast_path path, void (*work)(void))
{
    struct round best = {.ticks = UINT64_MAX};
    set_up(path);
    for (int round = 0; round < ROUNDS; round++) {
        bench.callee.self_ticks = 0;
        uint64_t start = bench.tree.last_ticks = clock_ticks();
        work();
        uint64_t whole = clock_ticks() - start;
        if (whole < best.ticks && bench.callee.self_ticks <= whole)
            best = (struct round){whole, bench.callee.self_ticks};
    }
    return best.ticks == UINT64_MAX ? (struct round){0} : best;
}

static void measure(void)
{
    struct round plain = time_rounds(thread_plain_path(), call_repeatedly);
    inside_ps = ticks_to_ns(plain.callee_ticks * 1000) / CALLS;
    outside_ps = ticks_to_ns(plain.ticks * 1000) / CALLS - inside_ps;
    /* Rounded up, as 0 would mean that no cost is charged. */
    cost_figures.untimed_ticks = time_rounds(PATH_COUNT, call_repeatedly).ticks / CALLS + 1;
    cost_figures.clock_ticks = time_rounds(PATH_COUNT, read_clock_repeatedly).ticks / CALLS;
}

void overhead_measure(struct live_process *process)
{
    if (!outside_ps) { /* A forked child inherits the figures. */
        struct thread *own = this_thread;
        uint64_t gap_ticks = tick_clock.gap_ticks;
        this_thread = &bench.thread;
        tick_clock.gap_ticks = UINT64_MAX;
        measure();
        tick_clock.gap_ticks = gap_ticks;
        this_thread = own;
    }
    process->hook_inside_ps = inside_ps;
    process->hook_outside_ps = outside_ps;
}
