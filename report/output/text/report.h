/* A profile as text: what `treeprof report` prints. */
#ifndef REPORT_OUTPUT_TEXT_REPORT_H
#define REPORT_OUTPUT_TEXT_REPORT_H

#include "report/model/filter.h"

#include <stdio.h>

#define VIEW_WORDS "tree|flat|leaves|files|modules|locks|ranks|traces"
enum view_kind {
    VIEW_TREE,
    VIEW_FLAT,
    VIEW_LEAVES,
    VIEW_FILES,
    VIEW_MODULES,
    VIEW_LOCKS,
    VIEW_RANKS,
    VIEW_TRACES
};

#define SORT_WORDS "total|self|call"
enum sort_order {
    SORT_TOTAL,
    SORT_SELF,
    SORT_CALL,
    SORT_USUAL /* By total in a tree, by self in a list. */
};

#define PERCENT_WORDS "root|parent"
enum percent_base {
    PERCENT_OF_ROOT,
    PERCENT_OF_PARENT
};

#define NO_LIMIT UINT32_MAX

struct report_options {
    int view, sort, percent;
    const char *metric;   /* NULL for the default. */
    const char *function; /* This, `source` and `trace` each replace the view. */
    const char *source;
    uint32_t trace;
    text_list rollups;     /* Each is TITLE=PREFIX,PREFIX... */
    uint32_t depth, limit; /* 0 is the same as NO_LIMIT. */
    uint32_t context;      /* Source lines around those that have a cost. */
    uint32_t width;        /* NO_LIMIT asks the terminal. */
    double hide_below, dim_below, highlight_above;
    bool threads, self_rows, per_call, full_names, all_records;
};

struct report_options report_defaults(void);

/* Prints nothing if it fails. It may use up the profile's trees, to save memory. */
bool report_print(FILE *out, struct profile *profile, const struct report_options *options,
                  struct error *error);

#endif
