/* Whether two profiles can be compared, and what weakens the comparison. */
#ifndef REPORT_ANALYSIS_DIFF_COMPARABLE_H
#define REPORT_ANALYSIS_DIFF_COMPARABLE_H

#include "report/analysis/diff/diff.h"

/* Finds the metric on each side, and sets the diff's. */
bool diff_find_metrics(struct diff *diff, const struct profile sides[SIDES],
                       struct metric metrics[SIDES], struct error *error);
/* Also checks each process, and adds the diff's notes. */
bool diff_check_comparable(struct diff *diff, const struct profile sides[SIDES],
                           struct metric metrics[SIDES], struct error *error);

#endif
