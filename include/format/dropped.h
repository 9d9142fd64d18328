/*
 * What a profile counts instead of recording. Each row is X(id, key in sealed files and JSON,
 * words after the count), where {a|b} is `a` for a count of one and `b` otherwise.
 */
#ifndef FORMAT_DROPPED_H
#define FORMAT_DROPPED_H

// clang-format off

/* Counted by the shim. Live files store these by position, so add rows only at the end. */
#define LIVE_DROPPED_TABLE(X)                                                                      \
    X(SIGNAL_CALLS, "signal_calls",                                                                \
      "{call|calls} in signal handlers that interrupted treeprof {was|were} not recorded")         \
    X(VFORK_CALLS, "vfork_calls",                                                                  \
      "{call|calls} in a child of vfork or clone that shared its parent's memory "                 \
      "{was|were} not recorded")                                                                   \
    X(REPAIRED_FRAMES, "repaired_frames",                                                          \
      "{call was|calls were} left by a jump that treeprof did not see, and closed later")          \
    X(UNMATCHED_EXITS, "unmatched_exits",                                                          \
      "function {exit|exits} had no entry, and {was|were} ignored")                                \
    X(DEEPER_CALLS, "deeper_calls",                                                                \
      "{call|calls} past the depth limit {is|are} under [deeper], "                                \
      "without {its path|their paths} (--max-depth)")                                              \
    X(OVERFLOW_CALLS, "overflow_calls",                                                            \
      "{call|calls} that found no room {is|are} under [overflow], "                                \
      "without {its path|their paths} (--max-memory)")                                             \
    X(CALLS, "calls",                                                                              \
      "{call was|calls were} not recorded: "                                                       \
      "no room was left for {its thread|their threads} (--max-memory)")                            \
    X(UNMATCHED_SPAN_ENDS, "unmatched_span_ends",                                                  \
      "span {end was|ends were} ignored: the span was over, or on another thread")                 \
    X(UNENDED_SPANS, "unended_spans",                                                              \
      "{span was|spans were} never ended, and ended with the function around {it|them}")           \
    X(RECORDS, "records", "{record was|records were} not kept: a node keeps its first 64")         \
    X(CUT_VALUES, "cut_values",                                                                    \
      "{tag or value was|tags or values were} cut: tags at 256 bytes, values at 4,096")            \
    X(SATURATED_COUNTERS, "saturated_counters",                                                    \
      "{addition|additions} overflowed a counter, which stays at its largest value")               \
    X(ANNOTATIONS, "annotations",                                                                  \
      "{tag, counter or metadata item was|tags, counters or metadata items were} not kept: "       \
      "no call was open, or no room was left")                                                     \
    X(CLOCK_STEPS, "clock_steps", "{step|steps} of the clock {was|were} left out of the times")    \
    X(FIBER_SWITCHES, "fiber_switches",                                                            \
      "{switch was|switches were} ignored: "                                                       \
      "the fiber was destroyed or running, or no memory was left")                                 \
    X(SAMPLES, "samples", "{sample was|samples were} missed")                                      \
    X(TRUNCATED_STACKS, "truncated_stacks",                                                        \
      "{sample has|samples have} only part of {its|their} stack, under [truncated]")               \
    X(METRICS, "metrics",                                                                          \
      "metric {reading was|readings were} not kept: no room was left (--max-memory)")              \
    X(UNREAD_METRICS, "unread_metrics",                                                            \
      "metric {reading|readings} could not be taken from the kernel") \
    X(HEAP_BLOCKS, "heap_blocks",                                                                 \
      "heap {block was|blocks were} not tracked; raise --max-memory, "                            \
      "or use --heap-interval")                                                                    \
    X(HEAP_EVENTS, "heap_events",                                                                  \
      "{allocation or free was|allocations and frees were} missed, as a signal handler had "       \
      "interrupted another")

/* Worked out by the reader of a live file. */
#define DERIVED_DROPPED_TABLE(X)                                                                   \
    X(TIMELINE_CALLS, "timeline_calls",                                                            \
      "{call was|calls were} evicted from the timeline (--max-events); "                           \
      "the tree still has {it|them}")                                                              \
    X(TIMELINE_SHORT_CALLS, "timeline_short_calls",                                                \
      "{call was|calls were} under --min-duration, and {is|are} only in the tree")                 \
    X(TIMELINE_MARKS, "timeline_marks",                                                            \
      "{event, gauge value, flow or record was|events, gauge values, flows and records were} "     \
      "left off the timeline (--max-events)")                                                      \
    X(FASTER_TRACES, "faster_traces", "{trace was|traces were} not among the slowest (--slowest)")

#define LIVE_DROPPED_ID(id, ...) LIVE_DROPPED_##id,
enum live_dropped {
    LIVE_DROPPED_TABLE(LIVE_DROPPED_ID)
    LIVE_DROPPED_KINDS,
    LIVE_DROPPED_ROOM = 24
};
_Static_assert(LIVE_DROPPED_KINDS <= LIVE_DROPPED_ROOM, "live files have room for no more counts");

#define DERIVED_DROPPED_ID(id, ...) DROPPED_##id,
enum derived_dropped {
    LAST_LIVE_DROPPED = LIVE_DROPPED_KINDS - 1,
    DERIVED_DROPPED_TABLE(DERIVED_DROPPED_ID)
};

// clang-format on

#endif
