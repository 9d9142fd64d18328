/* A tree turned over: the roots are the functions in which time is spent, and children call them.
 */
#ifndef REPORT_MODEL_INVERTED_H
#define REPORT_MODEL_INVERTED_H

#include "report/model/model.h"

enum {
    MOST_INVERTED_NODES = 1000000
};

struct inversion {
    const uint64_t *weights; /* A self value for each node of the tree. */
    uint64_t least;          /* A path that weighs less is followed no further. */
    uint32_t depth;          /* Nor is one of this many functions; 0 is no limit. */
};

/*
 * A subtree sums to its root function's own figures on the paths that lead to it that way. Tags are
 * ignored. A function that is on a path twice stands, the second time, for its outermost call.
 */
struct inverted {
    struct thread tree; /* Without records, lines, locks or totals. */
    uint64_t *weights;  /* Of each subtree. */
    bool is_cut;        /* At MOST_INVERTED_NODES. */
};

struct inverted tree_invert(const struct profile *profile, const struct thread *tree,
                            struct inversion how);
void inverted_free(struct inverted *inverted);

#endif
