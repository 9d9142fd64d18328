/* Turns flow events into arrows: each leads to the process's next event with the same id. */
#ifndef REPORT_OUTPUT_EXPORT_FLOWS_H
#define REPORT_OUTPUT_EXPORT_FLOWS_H

#include "report/output/export/timeline.h"

struct flow_point {
    const struct track *track;
    const struct event *event;
    uint32_t owner;           /* The index of the call around it, or its own if there is none. */
    uint32_t arrives, leaves; /* Arrows, numbered from 1 through the whole timeline; or 0. */
};

typedef ARRAY(struct flow_point) flow_list;

/* Release it with free(list.items). */
flow_list flows_build(const struct timeline *timeline);
/* The adjacent points that have this owner. */
const struct flow_point *flows_of(const flow_list *flows, const struct track *track, uint32_t owner,
                                  uint32_t *count);

#endif
