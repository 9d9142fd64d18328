/* What tells a trace from the others, which most often all have the same name. */
#ifndef REPORT_OUTPUT_TEXT_TRACE_TRAITS_H
#define REPORT_OUTPUT_TEXT_TRACE_TRAITS_H

#include "report/output/text/traces.h"

/* How many traces have each tag, record and large callee. */
struct trace_traits {
    const struct view *view;
    uint32_t traces;
    ARRAY(struct trait) traits;
    struct index index;
    ARRAY(uint64_t) node_ns; /* All zeros between uses. */
};

struct trace_traits trace_traits_count(const struct view *view, const trace_list *traces);
void trace_traits_free(struct trace_traits *traits);

/* The label of its call, and a tag or record from inside it if that is rarer. Free it. */
char *trace_telling_label(const struct trace_traits *traits, const struct trace *trace);
/*
 * As `92% fetch`, or empty: of its largest callee, that one's largest and so on, the first that
 * most traces lack. Free it.
 */
char *trace_telling_callee(struct trace_traits *traits, const struct trace *trace);

#endif
