/* Each node's children, in order. */
#ifndef REPORT_MODEL_CHILDREN_H
#define REPORT_MODEL_CHILDREN_H

#include "report/model/model.h"

struct children {
    uint32_t *starts, *nodes;
};

/* Largest of `totals` first (see metric_totals); in order of first call if that is NULL. */
struct children children_build(const struct thread *thread, const uint64_t *totals);
void children_free(struct children *children);

/* Sorts indexes into `values`, largest value first, and equals by index. */
void sort_by_value(uint32_t *items, uint32_t count, const uint64_t *values);

/* NO_NODE gives the roots. */
static inline const uint32_t *children_of(const struct children *children, uint32_t node,
                                          uint32_t *count)
{
    uint32_t slot = node + 1;
    *count = children->starts[slot + 1] - children->starts[slot];
    return children->nodes + children->starts[slot];
}

/*
 * A depth-first walk without recursion, since a tree can be a million deep. `enter` returns
 * whether to visit the children. `leave` may be NULL, and follows each `enter` that returned true.
 */
struct tree_visitor {
    bool (*enter)(void *context, uint32_t node, uint32_t depth);
    void (*leave)(void *context, uint32_t node);
    void *context;
};

void children_walk(const struct children *children, const struct tree_visitor *visitor);

#endif
