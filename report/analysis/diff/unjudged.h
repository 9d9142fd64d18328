/* What keeps a gate from trusting its figures, and so from passing. */
#ifndef REPORT_ANALYSIS_DIFF_UNJUDGED_H
#define REPORT_ANALYSIS_DIFF_UNJUDGED_H

#include "report/analysis/diff/diff.h"

/* Adds to the `unjudged` of a diff that has its verdicts. */
void diff_find_unjudged(struct diff *diff, const struct profile sides[SIDES]);
/* Only for processes that crashed or failed. It needs no figures, and one side may be empty. */
void diff_find_failures(struct diff *diff, const struct profile sides[SIDES]);

#endif
