#include "shim/core/cost.h"

#include "shim/core/thread.h"
#include "shim/os/clock.h"

enum {
    FIRST_PIECES = 256, /* All of these are timed, so that short runs are exact. */
    SKIP_BITS = 6,
    /* Work of this many clock reads is timed again next time: that adds little to it. */
    LONG_WORK_READS = 16,
    /* Longer work was probably preempted. */
    LONGEST_WORK_GAPS = 50
};

struct cost_figures cost_figures;

/* A random number, so that timing keeps step with no pattern in the program. */
static uint32_t next_skips(struct cost_meter *meter, uint64_t now, uint64_t ticks)
{
    if (meter->timed_pieces < FIRST_PIECES) {
        meter->timed_pieces++;
        return 0;
    }
    if (ticks > LONG_WORK_READS * cost_figures.clock_ticks)
        return 0;
    return (uint32_t)(now * 0x9e3779b97f4a7c15 >> (64 - SKIP_BITS));
}

/* `own_ticks` are no part of the work, or are counted elsewhere. */
static void charge(struct thread *thread, uint64_t since, uint64_t own_ticks)
{
    struct cost_meter *meter = &thread->cost;
    struct live_tree *tree = thread->track->tree;
    uint64_t now = clock_ticks();
    uint64_t ticks = now - since;
    if (meter->untimed_ticks && ticks > own_ticks &&
        ticks < LONGEST_WORK_GAPS * tick_clock.gap_ticks)
        tree->current->slow_ticks += (ticks - own_ticks) * (meter->weight + 1);
    meter->weight = next_skips(meter, now, ticks);
    meter->skips = (int32_t)meter->weight;
}

void cost_start_timing(struct thread *thread)
{
    if (thread->cost.untimed_ticks)
        thread->cost.started = clock_ticks();
    else
        thread->cost.skips = 1 << SKIP_BITS;
}

/* The clock read in the timing stands in for the call into the shim, which it misses. */
void cost_finish_timing(struct thread *thread)
{
    uint64_t since = thread->cost.started, last_event = thread->track->tree->last_ticks;
    if (last_event <= since)
        charge(thread, since, 0);
    else if (thread->anchor.ticks > since) /* A long gap has charged the work up to its end. */
        charge(thread, last_event, 0);
    else /* Readers count the clock read of a timed call. */
        charge(thread, since, cost_figures.clock_ticks);
    thread->cost.started = 0;
}

void cost_time_followers(struct thread *thread)
{
    charge(thread, thread->track->tree->last_ticks, cost_figures.clock_ticks);
}
