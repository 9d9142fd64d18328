/* Which nodes of a tree get a row. */
#ifndef REPORT_OUTPUT_TEXT_OUTLINE_H
#define REPORT_OUTPUT_TEXT_OUTLINE_H

#include "report/output/text/view.h"

enum role {
    ROLE_NONE,
    ROLE_ROW,
    ROLE_WRAPPER /* It passes nearly all on to one child, and is named in the row below it. */
};

struct outline_rule {
    const uint64_t *weights; /* Totals, or more. No child may weigh more than its parent. */
    uint64_t least;          /* A row weighs this much. */
    uint32_t rows, depth;    /* At most so many rows, and levels of them; 0 is no limit. */
    uint64_t slack;          /* A wrapper's self, and each other child of it, weighs less. */
    double loss;             /* A chain of wrappers loses at most this percentage on the way. */
    bool (*takes_root)(const struct view *view, const struct node *root); /* NULL takes all. */
};

struct outline {
    uint8_t *roles;
    ARRAY(uint32_t) rows; /* Under a limit, heaviest first: any first few form a tree. */
    bool is_too_deep;
    bool is_cut; /* By the limit on rows. */
};

struct outline outline_choose(const struct view *view, const struct thread *tree,
                              struct outline_rule rule);
void outline_free(struct outline *outline);

/* The first of a row's wrappers, or the row's own node. */
uint32_t outline_head(const struct outline *outline, const struct thread *tree, uint32_t row);
/*
 * The names of a row's wrappers and then its own, for the caller to free: `caller > callee`, or in
 * an inverted tree `callee < caller`.
 */
char *outline_label(const struct view *view, const struct outline *outline,
                    const struct thread *tree, uint32_t row, bool is_inverted);

/* The least value that is this share of the whole. */
uint64_t least_of_share(double percent, uint64_t whole);
/* Whether recursion would take many rows of a tree that shows nodes of this share. */
bool recursion_takes_rows(const struct thread *tree, const struct metric *metric, double percent);

#endif
