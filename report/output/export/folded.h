/* Folded stacks of one call on a timeline and all inside it. Weights are wall nanoseconds. */
#ifndef REPORT_OUTPUT_EXPORT_FOLDED_H
#define REPORT_OUTPUT_EXPORT_FOLDED_H

#include "report/model/model.h"

#include <stdio.h>

/*
 * `call` is the index of an EVENT_CALL in thread->events, and the root of every stack. To keep a
 * text within about 256 MiB, its deepest frames may be folded into `[deeper]`.
 */

/* For a flame graph: a line for each distinct stack. */
void folded_write_call_graph(FILE *out, const struct profile *profile, const struct thread *thread,
                             uint32_t call);
/* For a flame chart: lines in time order. */
void folded_write_call_chart(FILE *out, const struct profile *profile, const struct thread *thread,
                             uint32_t call);

#endif
