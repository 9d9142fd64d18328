/* `latency`: a histogram of each node's call durations. */
#include "format/latency.h"
#include "shim/features/metrics/metrics.h"
#include "shim/os/clock.h"

static bool declare(void)
{
    for (enum metric_id id = 0; id < METRIC_IDS; id++)
        if (metric_table[id].percentile)
            metric_declare(id);
    return true;
}

static void closed(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (!(frame_flags(frame) & FRAME_PARTIAL) && now >= frame->start)
        amount_add(thread, frame->node, LIVE_AMOUNT_LATENCY, NULL,
                   latency_bucket(ticks_to_ns(now - frame->start)), 1);
}

const struct metric_source latency_source = {
    .needs_timed_calls = true, .declare = declare, .closed = closed};
