#include "shim/core/timing.h"

#include "shim/core/adaptive/budget.h"
#include "shim/core/cpu_account.h"
#include "shim/core/feature.h"
#include "shim/os/clock.h"

void timing_start(struct thread *thread)
{
    thread->anchor.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    thread->anchor_monotonic_ns = clock_ns(CLOCK_MONOTONIC);
    thread->anchor.ticks = clock_ticks();
    thread->early_wait_ticks = 0;
}

void timing_shift_frames(struct track *track, uint64_t ticks)
{
    for (struct frame *frame = track->frames + 1; frame <= track->top; frame++)
        frame->start += ticks;
}

/* Takes a step of the counter out of everything that is being timed. */
static void absorb_step(struct thread *thread, uint64_t step)
{
    thread->track->tree->last_ticks += step;
    thread->anchor.ticks += step;
    timing_shift_frames(thread->track, step);
    tree_drop(thread->track->tree, LIVE_DROPPED_CLOCK_STEPS, 1);
}

/*
 * The counter must not go back, nor run far ahead of the kernel's clock. That is read before the
 * anchor and after `now`, so a preemption between two reads never looks like a step.
 */
static void check_counter(struct thread *thread, uint64_t now)
{
    struct live_tree *tree = thread->track->tree;
    uint64_t gap = now - tree->last_ticks, tolerance = tick_clock.gap_ticks * 500;
    if (now < tree->last_ticks) {
        absorb_step(thread, gap);
    } else if (gap > tolerance) {
        uint64_t longest = ns_to_ticks(clock_ns(CLOCK_MONOTONIC) - thread->anchor_monotonic_ns);
        if (gap > longest + longest / 16 + tolerance)
            absorb_step(thread, now - thread->anchor.ticks - longest);
    }
    if (tree->last_ticks > now)
        tree->last_ticks = now;
}

uint64_t timing_measure_wait(struct thread *thread, uint64_t *now)
{
    struct live_tree *tree = thread->track->tree;
    clock_refine(&arena->process, *now);
    cpu_account_refresh(*now);
    /* The kernel often preempts a thread inside this read, so the gap includes the read. */
    struct live_cpu_reading reading = {.cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    uint64_t monotonic_ns = clock_ns(CLOCK_MONOTONIC);
    *now = reading.ticks = clock_ticks();
    check_counter(thread, *now);

    uint64_t busy = ns_to_ticks(reading.cpu_ns - thread->anchor.cpu_ns) + thread->early_wait_ticks;
    int64_t missing = reading.cpu_ns ? (int64_t)(*now - thread->anchor.ticks - busy) : 0;
    uint64_t owed = missing < 0 ? (uint64_t)-missing : 0;
    thread->early_wait_ticks = owed < tick_clock.gap_ticks ? owed : tick_clock.gap_ticks;
    thread->anchor_monotonic_ns = monotonic_ns;
    tree->anchor = thread->anchor = reading;

    /* Less than a step of a coarse clock may be CPU time that it has yet to show. */
    int64_t least = tick_clock.cpu_is_coarse ? (int64_t)ns_to_ticks(COARSE_CPU_STEP_NS) : 0;
    uint64_t wait = missing > least ? (uint64_t)missing : 0, gap = *now - tree->last_ticks;
    return wait < gap ? wait : gap;
}

void timing_add(struct thread *thread, struct live_node *node, uint64_t ticks, uint64_t wait)
{
    node->self_ticks += ticks;
    node->wait_ticks += wait;
    thread->track->waited_ticks += wait;
}

static NEVER_INLINE uint64_t charge_long_gap(struct thread *thread, uint64_t seen, bool is_overhead)
{
    struct live_tree *tree = thread->track->tree;
    struct live_node *node = tree->current;
    uint64_t now = seen, wait = timing_measure_wait(thread, &now);
    if (features[0]) {
        FEATURES(gap, thread, node, wait);
        uint64_t later = clock_ticks();
        /* The features' own time joins this gap, or it would make the next one long too. */
        now = later - now < tick_clock.gap_ticks * 50 ? later : now;
    }
    uint64_t gap = now - tree->last_ticks, ours = is_overhead ? gap : now - seen;
    /* The wait may have fallen in our part, and is no overhead. */
    uint64_t overhead = ours < tick_clock.gap_ticks * 2 ? ours : ours > wait ? ours - wait : 0;
    tree->last_ticks = now;
    IN_ORDER();
    timing_add(thread, node, gap, wait);
    if (wait && adaptive_is_on()) /* Our own sleeps must not make the next wait look like one. */
        budget_note_wait(thread, is_overhead ? NULL : node, wait);
    node->slow_ticks += overhead < gap - wait ? overhead : gap - wait;
    return now;
}

static uint64_t charge(struct thread *thread, bool is_overhead)
{
    if (!thread->timed || thread->stopped)
        return 0;
    struct live_tree *tree = thread->track->tree;
    uint64_t now = clock_ticks(), gap = now - tree->last_ticks;
    if (gap > tick_clock.gap_ticks)
        return charge_long_gap(thread, now, is_overhead);
    tree->last_ticks = now;
    IN_ORDER();
    tree->current->self_ticks += gap;
    tree->current->slow_ticks += is_overhead ? gap : 0;
    return now;
}

uint64_t timing_charge(struct thread *thread)
{
    return charge(thread, false);
}

uint64_t timing_charge_overhead(struct thread *thread)
{
    return charge(thread, true);
}

uint64_t timing_charge_until(struct thread *thread, uint64_t until)
{
    if (!thread->timed)
        return 0;
    struct live_tree *tree = thread->track->tree;
    uint64_t now = clock_ticks(), wait = 0;
    until = until < now ? until : now; /* It was read on another core. */
    uint64_t gap = until > tree->last_ticks ? until - tree->last_ticks : 0;
    if (gap > tick_clock.gap_ticks && until > thread->anchor.ticks) {
        uint64_t busy = ns_to_ticks(clock_ns(CLOCK_THREAD_CPUTIME_ID) - thread->anchor.cpu_ns);
        uint64_t all = until - thread->anchor.ticks;
        busy = busy < all ? busy : all;
        wait = all - busy < gap ? all - busy : gap;
        thread->anchor.cpu_ns += ticks_to_ns(busy);
        thread->anchor.ticks = until;
        tree->anchor = thread->anchor;
        FEATURES(gap, thread, tree->current, wait);
    }
    tree->last_ticks += gap;
    IN_ORDER();
    timing_add(thread, tree->current, gap, wait);
    return thread->stopped ? 0 : tree->last_ticks;
}
