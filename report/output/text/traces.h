/* Traces and timelines as text. Both need the threads as they were read, not combined. */
#ifndef REPORT_OUTPUT_TEXT_TRACES_H
#define REPORT_OUTPUT_TEXT_TRACES_H

#include "base/error.h"
#include "report/model/model.h"

#include <stdio.h>

/*
 * A `which` of 0 lists the traces, slowest first. N prints the Nth of them as a tree in time
 * order. A `limit` or `width` of 0 is none.
 */
bool traces_print(FILE *out, const struct profile *profile, uint32_t which, uint32_t limit,
                  unsigned width, struct error *error);

/* What the timeline holds, the slowest traces, and how to see them. Nothing without a timeline. */
void timeline_print_summary(FILE *out, const struct profile *profile, unsigned width);

#endif
