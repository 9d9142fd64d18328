/* A tree summed by function, or by any other group of symbols. */
#ifndef REPORT_MODEL_FUNCTIONS_H
#define REPORT_MODEL_FUNCTIONS_H

#include "report/model/metric.h"

struct function {
    uint32_t symbol;      /* The first of its group in the tree. */
    uint32_t flags;       /* Of all its nodes. */
    uint64_t self, total; /* Of the metric. Recursion counts once in every total. */
    uint64_t calls, samples;
    uint64_t self_wall_ns, self_wait_ns, wall_ns, wait_ns;
    uint64_t min_ns, max_ns, overhead_ns;
};

/* Adds the calls and flags of one of its nodes. */
void function_add_calls(struct function *function, const struct node *node);

/* All calls of one function by another. */
struct call_edge {
    uint32_t caller, callee; /* Indexes of functions. The caller of a root is NO_NODE. */
    uint32_t flags;
    uint64_t calls;
    uint64_t total; /* The callee's, once however often this edge is on a path. */
};

/* Functions are in order of first call, whatever the metric: tables of one tree line up. */
struct function_table {
    ARRAY(struct function) functions;
    ARRAY(struct call_edge) edges; /* Empty until function_table_add_edges. */
    uint32_t *of_symbol;           /* A symbol's function, or NO_NODE if it is not in the tree. */
};

/* One function for each symbol, whatever its tags. */
struct function_table function_table_build(const struct profile *profile, const struct thread *tree,
                                           const struct metric *metric);
/* One for each group. `groups` has a number below `group_count`, or NO_NODE, for each symbol. */
struct function_table function_table_group(const struct profile *profile, const struct thread *tree,
                                           const struct metric *metric, const uint32_t *groups,
                                           uint32_t group_count);
void function_table_add_edges(struct function_table *table, const struct thread *tree,
                              const struct metric *metric);
/* Indexes of the functions, largest self or total first, for the caller to free. */
uint32_t *function_table_order(const struct function_table *table, bool by_self);
void function_table_free(struct function_table *table);

/* A table with edges for each metric, much faster than one by one. */
struct function_table *function_tables_build(const struct profile *profile,
                                             const struct thread *tree, const metric_list *metrics);
void function_tables_free(struct function_table *tables, uint32_t count);

#endif
