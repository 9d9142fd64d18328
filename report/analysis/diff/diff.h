/* Two sets of runs, matched by name and compared by path and by function. */
#ifndef REPORT_ANALYSIS_DIFF_DIFF_H
#define REPORT_ANALYSIS_DIFF_DIFF_H

#include "base/string_list.h"
#include "report/model/marks.h"

#include <math.h>

enum side {
    BEFORE,
    AFTER,
    SIDES
};

/* One figure on both sides, per run. */
struct change {
    double value[SIDES];
    double noise; /* The change that chance can explain; 0 unless the diff has noise. */
};

enum verdict {
    VERDICT_PASS,
    VERDICT_UNSURE, /* Above the threshold, but within the noise. */
    VERDICT_REGRESSED
};

/* A path or a function. */
struct diff_row {
    struct change self, total;
    double calls[SIDES];                   /* The mean over all runs. */
    double cpu_ns[SIDES], hooks_ns[SIDES]; /* The same, of its self CPU time and the hooks' part. */
    bool present[SIDES];
    uint16_t flags;  /* enum node_flag, of either side. */
    uint8_t verdict; /* Of a function, after diff_judge. */
    bool in_self;    /* The verdict is about its self figure, and not its total. */
};

enum grouping {
    BY_NOTHING,
    BY_PROGRAM,
    BY_COMMAND,
    BY_METADATA
};

struct diff_settings {
    const char *metric; /* NULL for the default. */
    double fail_above;  /* Percent; negative for no gate. */
    double min_impact;  /* A rise below this percentage of the whole never fails. */
    enum grouping by;
    const char *meta_key;
    bool allow_missing; /* A group that only one side has never keeps the gate from passing. */
    uint32_t groups_compared; /* In a group's diff: how many share the risk of a false alarm. */
};

/* With `settings.by`, the figures are in `groups`, and `runs` are the most that one of them has. */
struct diff {
    struct diff_settings settings;
    const char *inputs[SIDES];
    uint32_t runs[SIDES];
    struct metric metric;
    struct profile names;       /* A symbol for each function of either side. */
    struct thread tree;         /* The paths of both sides; its nodes have no figures. */
    struct diff_row *paths;     /* One for each node. */
    struct diff_row *functions; /* One for each symbol. */
    struct diff_row whole;
    string_list notes;    /* Whole sentences, about what weakens the comparison. */
    string_list unjudged; /* Why the gate can't pass, whatever the figures; each follows a colon. */
    bool is_compared;     /* It has figures. A group may have none, as if only one side has it. */
    char *name;           /* Of a group. */
    ARRAY(struct diff) groups;
};

/* Fill in `settings` and `inputs` first. The profiles must outlive the diff. */
bool diff_build(struct diff *diff, const struct profile sides[SIDES], struct error *error);
/* The same with `settings.by`. Afterwards the profiles are fit only to be freed. */
bool diff_build_groups(struct diff *diff, struct profile sides[SIDES], struct error *error);
/* "program", "command" or the metadata's key. */
const char *diff_group_noun(const struct diff *diff);
/* To be called before diff_build: see coverage_align. */
void diff_align_coverage(struct diff *diff, struct profile sides[SIDES]);
void diff_free(struct diff *diff);

/* Sets each function's verdict, if there is a gate. */
void diff_judge(struct diff *diff);
bool diff_regressed(const struct diff *diff);

static inline bool diff_passes(const struct diff *diff)
{
    return !diff_regressed(diff) && diff->unjudged.count == 0;
}

static inline bool diff_has_noise(const struct diff *diff)
{
    return diff->runs[BEFORE] > 1 || diff->runs[AFTER] > 1;
}

static inline bool diff_has_gate(const struct diff *diff)
{
    return diff->settings.fail_above >= 0;
}

/* Groups have sharper rules. Without --by, an existing gate must keep its verdicts. */
static inline bool diff_is_group(const struct diff *diff)
{
    return diff->name != NULL;
}

static inline unsigned diff_total_marks(const struct diff *diff, const struct diff_row *row)
{
    return marks_of_total(&diff->metric, row->flags, diff->whole.flags);
}

/* True if every total is a lower bound. */
static inline bool diff_totals_are_bounds(const struct diff *diff)
{
    return diff_total_marks(diff, &diff->whole) & MARK_AT_LEAST;
}

static inline double change_size(const struct change *change)
{
    return change->value[AFTER] - change->value[BEFORE];
}

static inline bool change_is_noise(const struct change *change)
{
    return fabs(change_size(change)) <= change->noise;
}

#endif
