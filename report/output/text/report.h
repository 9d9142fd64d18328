/* A profile as text: what `treeprof report` prints. */
#ifndef REPORT_OUTPUT_TEXT_REPORT_H
#define REPORT_OUTPUT_TEXT_REPORT_H

#include "report/model/filter.h"

#include <stdio.h>

struct view;

/* One way to show a profile. It has either `print_tree` or `print_profile`. */
struct report_view {
    const char *name, *help;
    /* Prints one tree: that of all threads, or with --threads each in turn. */
    void (*print_tree)(struct view *view, struct thread *tree);
    /* Prints all but the notes, with view_heading if it wants one; or fails and prints nothing. */
    bool (*print_profile)(struct view *view, struct error *error);
    bool (*check)(struct view *view, struct error *error); /* Whether it can be shown; or NULL. */
    bool has_own_shares; /* Its percentages are not of the report's metric. */
};

/* The values of --view. The first is the default. */
extern const struct report_view report_views[];
extern const size_t report_view_count;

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

#define FOLD_WORDS "auto|always|never"
enum fold_when {
    FOLD_AUTO, /* On a terminal. */
    FOLD_ALWAYS,
    FOLD_NEVER
};

#define NO_LIMIT UINT32_MAX

struct report_options {
    int view; /* A place in report_views. */
    int sort, percent, fold;
    const char *metric;   /* NULL for the default. */
    const char *function; /* This, `source` and `trace` each replace the view. */
    const char *source;
    const char *columns;  /* Titles with commas between them; NULL for all that fit. */
    const char *operands; /* How a shell would name the profile, for the next command; or NULL. */
    uint32_t trace;
    text_list rollups;     /* Each is TITLE=PREFIX,PREFIX... */
    uint32_t depth, limit; /* 0 is the same as NO_LIMIT. */
    uint32_t context;      /* Source lines around those that have a cost. */
    uint32_t width;        /* NO_LIMIT asks the terminal. */
    double hide_below, dim_below, highlight_above;
    bool threads, self_rows, per_call, full_names, all_records;
};

struct report_options report_defaults(void);
/* The width to print in for this value of --width; 0 for no limit. */
unsigned report_width(FILE *out, uint32_t width, bool full_names);
/* Fails for options that exclude one another. */
bool report_check_options(const struct report_options *options, struct error *error);

/* Prints nothing if it fails. It may use up the profile's trees, to save memory. */
bool report_print(FILE *out, struct profile *profile, const struct report_options *options,
                  struct error *error);

#endif
