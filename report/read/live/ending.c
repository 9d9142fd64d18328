#include "report/read/live/ending.h"

#include "format/control.h"
#include "report/read/live/link_cache.h"

static uint64_t latest_event(struct reading *reading)
{
    uint64_t latest = reading->latest.ticks;
    if (reading->live.ending && reading->live.ended_ticks > latest)
        latest = reading->live.ended_ticks;
    struct live_tree tree = {.next = reading->first_tree};
    while (tree.next && reading_record(reading, LIVE_TREES, tree.next, &tree, sizeof tree))
        latest = tree.last_ticks > latest ? tree.last_ticks : latest;
    return latest;
}

static void share_out_cpu(struct reading *reading, struct ending *ending)
{
    uint64_t accounted_ns = 0;
    struct live_tree tree = {.next = reading->first_tree};
    while (tree.next && reading_record(reading, LIVE_TREES, tree.next, &tree, sizeof tree)) {
        if (tree.state == LIVE_TREE_ACTIVE) {
            ending->open_threads++;
            ending->open_ns +=
                reading_ns(reading, less_or_zero(reading->end_ticks, tree.last_ticks));
        }
        /* Gaps after the anchor were all short, and so on the CPU. */
        if (tree.state == LIVE_TREE_ACTIVE || (tree.state == LIVE_TREE_ENDED && !tree.is_fiber))
            accounted_ns += tree.anchor.cpu_ns +
                            reading_ns(reading, less_or_zero(tree.last_ticks, tree.anchor.ticks));
        ending->open_threads += tree.state == LIVE_TREE_ENDED && !tree.is_fiber && !tree.tid;
    }
    ending->knows_cpu = true;
    ending->spare_cpu_ns = less_or_zero(reading->ending->cpu.total_ns, accounted_ns);
}

struct ending ending_find(struct reading *reading)
{
    struct ending ending = {0};
    if (reading->live.state != LIVE_PROCESS_RUNNING) {
        reading->end_ticks = reading->live.ended_ticks;
    } else if (reading->writer.is_on_this_host) {
        /* The program measures its tick rate only at events, and may have slept since. */
        struct live_clock_point now = reading->frozen_at;
        if (now.ticks > reading->latest.ticks && now.monotonic_ns > reading->latest.monotonic_ns) {
            uint64_t expected = reading_monotonic_ns(reading, now.ticks),
                     age = now.monotonic_ns - reading->live.first.monotonic_ns;
            if (less_or_zero(expected, now.monotonic_ns) +
                    less_or_zero(now.monotonic_ns, expected) <
                age / 32)
                reading->latest = now;
        }
        reading->end_ticks = now.ticks;
    } else if (reading->ending) {
        reading->end_ticks = reading_ticks_at(reading, reading->ending->monotonic_ns);
        share_out_cpu(reading, &ending);
    } else {
        reading->end_ticks = latest_event(reading);
    }
    return ending;
}

void ending_describe(const struct reading *reading, struct process *process)
{
    const struct live_process *live = &reading->live;
    const struct live_ending *seen = reading->ending;
    bool reached_exit = live->state == LIVE_PROCESS_EXITED;
    process->end_code = ENDING_NO_CODE;
    if (live->state == LIVE_PROCESS_COPIED) {
        process->ending = ENDING_SNAPSHOT;
    } else if (reading->writer.is_running) {
        process->ending = ENDING_RUNNING;
    } else if (seen) {
        process->ending = seen->signal   ? ENDING_SIGNAL
                          : reached_exit ? ENDING_EXIT
                                         : ENDING_DIRECT_EXIT;
        process->end_code = seen->signal ? seen->signal : seen->status;
    } else if (live->ending == ENDING_EXIT || live->ending == ENDING_DIRECT_EXIT) {
        process->ending = live->ending;
        process->end_code = live->end_code;
    } else if (live->ending == ENDING_EXEC) {
        process->ending = ENDING_EXEC;
    } else {
        process->ending = reached_exit ? ENDING_EXIT : ENDING_UNKNOWN;
    }
}

void ending_describe_cpu(const struct reading *reading, struct process *process)
{
    const struct live_process *live = &reading->live;
    struct cpu_time latest = live->cpu.latest;
    if (live->state == LIVE_PROCESS_RUNNING && !live->control.stopped) {
        struct cpu_time later = reading->writer.pid ? process_cpu_time(reading->writer.pid)
                                : reading->ending   ? reading->ending->cpu
                                                    : latest;
        latest = later.total_ns ? later : latest;
    }
    struct cpu_time time = cpu_time_between(live->cpu.excluded, latest);
    if (!live->cpu.is_known)
        return;
    uint64_t ticked_system_ns = less_or_zero(time.ticked_ns, time.ticked_user_ns);
    if (ticked_system_ns)
        process->system_ns =
            (uint64_t)((__uint128_t)time.total_ns * ticked_system_ns / time.ticked_ns);
    process->user_ns = time.total_ns - process->system_ns;
}

/* The share of the time since the last event that was on the CPU, from a later reading of its
 * clock. */
static double measured_cpu_share(const struct reading *reading, struct live_cpu_reading final)
{
    const struct live_tree *tree = &reading->tree;
    uint64_t gap_ns = reading_ns(reading, less_or_zero(final.ticks, tree->last_ticks));
    uint64_t missing_ns =
        less_or_zero(reading_ns(reading, less_or_zero(final.ticks, tree->anchor.ticks)),
                     less_or_zero(final.cpu_ns, tree->anchor.cpu_ns));
    return missing_ns < gap_ns ? 1 - (double)missing_ns / (double)gap_ns : 0;
}

struct remainder ending_remainder(struct reading *reading, const struct ending *ending)
{
    enum {
        NEGLIGIBLE_NS = 100000
    };
    const struct live_tree *tree = &reading->tree;
    struct remainder remainder = {0};
    if (tree->state > LIVE_TREE_SUSPENDED || reading->live.mode == MODE_COUNT ||
        reading->live.sample != SAMPLE_NONE)
        return remainder;
    remainder.ticks = control_recorded_since(&reading->live.control, tree, reading->end_ticks);
    uint64_t gap = less_or_zero(reading->end_ticks, tree->last_ticks);
    remainder.ticks = remainder.ticks < gap ? remainder.ticks : gap;

    struct live_cpu_reading final = tree->final;
    double cpu_share = 0;
    if (final.ticks > tree->last_ticks) {
        cpu_share = measured_cpu_share(reading, final);
    } else {
        if (ending->knows_cpu && ending->open_ns)
            cpu_share = ending->spare_cpu_ns < ending->open_ns
                            ? (double)ending->spare_cpu_ns / (double)ending->open_ns
                            : 1;
        bool certain = ending->knows_cpu && (ending->open_threads == 1 || cpu_share < 0.01);
        remainder.estimated = !certain && reading_ns(reading, remainder.ticks) > NEGLIGIBLE_NS;
    }
    /* Halved, so that the double always fits. */
    uint64_t cpu_ticks = (uint64_t)((double)(remainder.ticks >> 1) * cpu_share) << 1;
    remainder.wait_ticks = less_or_zero(remainder.ticks, cpu_ticks);
    return remainder;
}
