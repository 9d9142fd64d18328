/* One trace as a tree in time order. */
#ifndef REPORT_OUTPUT_TEXT_TRACE_TREE_H
#define REPORT_OUTPUT_TEXT_TRACE_TREE_H

#include "report/model/model.h"
#include "report/output/text/table.h"

enum {
    RECORDS_IN_LABEL = 4
};

/* `root` is the index of an EVENT_CALL, and `style` a sum of enum name_style. */
struct table trace_tree_table(const struct profile *profile, const struct thread *thread,
                              uint32_t root, unsigned style);

/* The index after the last event inside the call. */
uint32_t call_events_end(const struct thread *thread, uint32_t call);
/* Its name, tag and first records, safe on a terminal. Free it. */
char *call_label(const struct profile *profile, const struct thread *thread, uint32_t call,
                 unsigned style);
/* `key=value`. Free it. */
char *record_event_label(const struct profile *profile, const struct event *record);

#endif
