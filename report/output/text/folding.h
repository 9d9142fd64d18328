/* How a long tree is made fit for a screen. In a pipe, only the user's own limits apply. */
#ifndef REPORT_OUTPUT_TEXT_FOLDING_H
#define REPORT_OUTPUT_TEXT_FOLDING_H

#include "report/output/text/outline.h"

/* What was done, to be said under the tree. */
enum folded {
    FOLDED_RECURSION = 1,
    FOLDED_WRAPPERS = 2,
    FOLDED_SMALL = 4,
    FOLDED_ROWS = 8,
    FOLDED_DEPTH = 16
};

struct tree_plan {
    struct outline outline;
    uint64_t whole;      /* What shares are of. It leaves out the idle roots. */
    bool is_folded;      /* Then a row for the children that have none needs siblings, */
    uint64_t least_rest; /* and this much. */
};

/* Folds the threads' recursion and finds the idle ones, before they are merged. */
void folding_prepare(struct view *view, struct profile *profile, bool is_inverted);
/* Whether the root goes last. */
bool folding_is_idle(const struct view *view, const struct node *root);
struct tree_plan folding_plan(struct view *view, const struct thread *tree, const uint64_t *totals);
void folding_explain(const struct view *view);

#endif
