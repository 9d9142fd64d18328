/* What happened between two snapshots of one process. */
#ifndef REPORT_ANALYSIS_DIFF_INTERVAL_H
#define REPORT_ANALYSIS_DIFF_INTERVAL_H

#include "base/error.h"
#include "report/model/model.h"

/*
 * The profile holds two snapshots, the earlier first. Leaves one process with just the interval
 * between them, and no timeline.
 */
bool profile_keep_interval(struct profile *profile, struct error *error);

#endif
