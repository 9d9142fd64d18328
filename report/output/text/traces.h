/* Traces and timelines as text. Both need the threads as they were read, not combined. */
#ifndef REPORT_OUTPUT_TEXT_TRACES_H
#define REPORT_OUTPUT_TEXT_TRACES_H

#include "report/output/text/view.h"

struct trace {
    const struct process *process;
    const struct thread *thread;
    const struct event *root;
};

typedef ARRAY(struct trace) trace_list;

static inline uint32_t trace_root_index(const struct trace *trace)
{
    return (uint32_t)(trace->root - trace->thread->events.items);
}

/* Slowest first. Free its items. */
trace_list traces_of(const struct profile *profile);

/* Lists the traces, or prints the one that --show-trace names. */
bool view_traces(struct view *view, struct error *error);
/* A table with a row for each of the first `count`. */
void view_trace_list(struct view *view, const trace_list *traces, uint32_t count);
/* A title and a tree in time order. `which` counts from 1. */
void view_one_trace(struct view *view, const trace_list *traces, uint32_t which);
/* What the timeline holds, the slowest traces, and how to see them. Nothing without a timeline. */
void view_timeline_summary(struct view *view);

#endif
