/* What the text views share. */
#ifndef REPORT_OUTPUT_TEXT_VIEW_H
#define REPORT_OUTPUT_TEXT_VIEW_H

#include "report/model/caveats.h"
#include "report/model/marks.h"
#include "report/model/names.h"
#include "report/model/ranks.h"
#include "report/output/text/columns.h"
#include "report/output/text/report.h"

#define NOTHING_TO_SHOW "Nothing to show: no call was recorded, or the filters leave none."

/* Takes a view's paragraphs and tables in place of `out`, which then gets only blank lines. */
struct view_sink {
    void (*paragraph)(void *context, const char *text);
    void (*table)(void *context, const struct table *table);
    void *context;
};

struct view {
    FILE *out;
    const struct view_sink *sink; /* Or NULL. Set it after view_open. */
    const struct profile *profile;
    const struct report_options *options;
    void (*print_tree)(struct view *view, struct thread *tree);
    metric_list available;
    struct metric chosen;
    struct metric metric; /* What shares are of: the chosen one, unless that is a percentile. */
    const struct metric *recorded[METRIC_IDS]; /* Each is NULL if the profile lacks it. */
    bool has_times, has_calls, has_samples;
    bool is_sampled; /* Some process has only sampled times. */
    bool by_rank;    /* Rows show how they differ between ranks, or OpenMP's threads. */
    bool is_brief;   /* It is a summary, which prints its own heading and notes, in fewer words. */
    bool has_own_shares; /* As in struct report_view. */
    bool folds;          /* See folding.h. */
    unsigned folded;
    bool *idle_roots; /* For each symbol; or NULL. */
    bool colour;
    unsigned width, name_style;
    struct column_choice columns;
    unsigned marks;       /* Those printed so far, to be explained under the report. */
    bool is_narrow;       /* A table had to leave out columns. */
    uint32_t whole_flags; /* From profile_flags. */
    string_list hook_caveats, tree_caveats; /* Taken early, since printing may use up the trees. */
    struct node whole;                      /* The sum of every node's own figures. */
    uint64_t threads;
    bool *source_files; /* For each text, whether --source names it: set by check_source. */
};

bool view_open(struct view *view, FILE *out, const struct profile *profile,
               const struct report_options *options, struct error *error);
void view_close(struct view *view);

/* Adds the signs, and remembers to explain them. */
struct figure view_marked(struct view *view, unsigned marks, struct figure plain);
uint64_t view_sum(const struct view *view, const struct metric *metric); /* Over all threads. */
bool view_hides(const struct view *view, uint64_t value, uint64_t whole);
/*
 * What decides whether a node with this total is folded: for a span that was timed on only some
 * entries, the estimate for all.
 */
uint64_t view_weight(const struct view *view, const struct node *node, uint64_t total);
const char *view_colour(const struct view *view, uint64_t value, uint64_t whole);
bool view_within(uint32_t count, uint32_t limit); /* Whether one more may be shown. */
void view_print_table(struct view *view, struct table *table);
/* Prints a paragraph, made printable, and wrapped on a terminal. */
void view_print(const struct view *view, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* For a sink: makes the table's latest row lead to the process's path of most self cost. */
void view_link_process(const struct view *view, struct table *table, const struct process *process);
/* `leaf < caller < main`, for the caller to free. */
char *view_path(const struct view *view, const struct thread *tree, uint32_t node);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* The views: see struct report_view, and the table in report.c. */
void view_tree(struct view *view, struct thread *tree);
void view_inverted(struct view *view, struct thread *tree);
void view_flat(struct view *view, struct thread *tree);
void view_files(struct view *view, struct thread *tree);
void view_modules(struct view *view, struct thread *tree);
void view_rollups(struct view *view, struct thread *tree);
void view_leaves(struct view *view, struct thread *tree);
void view_locks(struct view *view, struct thread *tree);
void view_io(struct view *view, struct thread *tree);
void view_heap(struct view *view, struct thread *tree);
void view_function(struct view *view, struct thread *tree);
void view_source(struct view *view, struct thread *tree);
bool view_summary(struct view *view, struct error *error);
bool view_mpi(struct view *view, struct error *error);
bool view_ranks(struct view *view, struct error *error);

/* Whether a view can be shown at all. */
bool check_rollups(const text_list *rollups, struct error *error);
bool check_locks(struct view *view, struct error *error);
bool check_io(struct view *view, struct error *error);
bool check_mpi(struct view *view, struct error *error);
bool check_heap(struct view *view, struct error *error);
bool check_function(struct view *view, struct error *error);
bool check_source(struct view *view, struct error *error);

/* What to call the blocks that are still allocated. */
const char *heap_words_for_live(const struct profile *profile);

/* Prints the sampled lines of one function, if it has any. */
void view_function_source(struct view *view, const struct thread *tree,
                          const struct function_table *functions, uint32_t function);

/* The lines above and below the views. The heading needs the profile's trees. */
void view_heading(struct view *view);
void view_rank_summary(const struct view *view);
void view_notes(struct view *view);

#endif
