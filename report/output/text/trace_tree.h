/* One trace as a tree in time order. */
#ifndef REPORT_OUTPUT_TEXT_TRACE_TREE_H
#define REPORT_OUTPUT_TEXT_TRACE_TREE_H

#include "report/model/model.h"

#include <stdio.h>

/* `root` is the index of an EVENT_CALL. `width` is in columns; 0 is no limit. */
void trace_tree_print(FILE *out, const struct profile *profile, const struct thread *thread,
                      uint32_t root, unsigned width);

/* The index after the last event inside the call. */
uint32_t call_events_end(const struct thread *thread, uint32_t call);
/* Its name, tag and first records, safe on a terminal. Free it. */
char *call_label(const struct profile *profile, const struct thread *thread, uint32_t call);

#endif
