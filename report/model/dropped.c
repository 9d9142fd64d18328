#include "report/model/dropped.h"

#include "base/memory.h"

static const struct {
    const char *key, *words;
} descriptions[] = {
    {"signal_calls", "calls in signal handlers that interrupted a hook were not recorded"},
    {"vfork_calls", "calls between vfork and exec were not recorded"},
    {"repaired_frames",
     "calls were left by a jump that treeprof did not see, and were closed later"},
    {"unmatched_exits", "function exits had no entry, and were ignored"},
    {"deeper_calls",
     "calls past the depth limit are under [deeper], without their paths (--max-depth)"},
    {"overflow_calls",
     "calls past the memory limit are under [overflow], without their paths (--max-memory)"},
    {"calls", "calls were not recorded: no memory was left for their threads (--max-memory)"},
    {"unmatched_span_ends", "span ends were ignored: the span was over, or on another thread"},
    {"unended_spans", "spans were never ended, and ended with the function around them"},
    {"records", "records were not kept: a node keeps its first 64"},
    {"cut_values", "tags or values were cut: tags at 256 bytes, values at 4,096"},
    {"saturated_counters", "additions overflowed a counter, which stays at its largest value"},
    {"annotations",
     "tags, counters or metadata were not kept: no call was open, or no memory was left"},
    {"clock_steps", "steps of the clock were left out of the times"},
    {"fiber_switches",
     "switches were ignored: the fiber was destroyed or running, or no memory was left"},
    {"samples", "samples were missed"},
    {"truncated_stacks", "samples have only part of their stack, under [truncated]"},
    {"metrics", "metric readings were not kept: no memory was left (--max-memory)"},
    {"timeline_calls",
     "calls gave way at the timeline's cap (--max-events); the tree still has them"},
    {"timeline_short_calls", "calls were under --min-duration, and are only in the tree"},
    {"timeline_marks",
     "events, gauge values, flows and records were left off the timeline (--max-events)"},
    {"faster_traces", "traces were not among the slowest (--slowest)"},
};

const char *dropped_describe(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        if (strcmp(descriptions[i].key, key) == 0)
            return descriptions[i].words;
    return key;
}
