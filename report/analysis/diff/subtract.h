/* One tree less an earlier state of it. */
#ifndef REPORT_ANALYSIS_DIFF_SUBTRACT_H
#define REPORT_ANALYSIS_DIFF_SUBTRACT_H

#include "report/model/model.h"

/* Takes an earlier state of a tree, in the same profile, away from it. No node moves. */
/* Levels, such as live_bytes, keep their later values. */
void thread_subtract(const struct profile *profile, struct thread *later,
                     const struct thread *earlier);

/* For each node, whether anything happened in it or below it. Free it. */
bool *thread_active_nodes(const struct thread *thread);

#endif
