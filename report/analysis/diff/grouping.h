/* Which group each process belongs to, and which repeat of it. */
#ifndef REPORT_ANALYSIS_DIFF_GROUPING_H
#define REPORT_ANALYSIS_DIFF_GROUPING_H

#include "report/analysis/diff/diff.h"

/* A range of each side's processes. */
struct process_group {
    char *name;
    uint32_t first[SIDES], count[SIDES];
    uint32_t runs[SIDES];         /* With each repeat as a run. */
    uint32_t most_repeats[SIDES]; /* In one run. */
};

typedef ARRAY(struct process_group) process_groups;

/*
 * Sorts each side's processes by group, and gives each repeat a run ID of its own. The groups are
 * in the order of their names; free those and the items.
 */
bool group_processes(process_groups *groups, const struct diff *diff, struct profile sides[SIDES],
                     struct error *error);

#endif
