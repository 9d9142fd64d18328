/* The columns of figures that the tree and the lists share. */
#ifndef REPORT_OUTPUT_TEXT_ROW_H
#define REPORT_OUTPUT_TEXT_ROW_H

#include "report/output/text/view.h"

struct place {
    const struct thread *thread; /* NULL for none. */
    uint32_t node;
};

struct row {
    const char *title;     /* Of the name column. */
    char *name, *location; /* Freed by row_add. The location may be NULL. */
    uint32_t depth;
    const char *colour;
    bool is_list;      /* Its details are self figures; in a tree they are totals. */
    bool lacks_total;  /* A sum of functions that may call one another. */
    bool is_self_only; /* No row of its table has a total, so that is no column to choose. */
    bool lacks_self, lacks_calls;
    bool is_span;
    uint32_t flags;
    uint64_t total, self, whole; /* Of the view's metric. */
    uint64_t calls;
    uint64_t wall_ns;    /* With the children's. */
    struct place own;    /* Has its histogram, extremes, own counters and records. */
    struct place detail; /* Its own figures are the row's CPU time, wait time and metrics. */
    const struct spread *spread; /* Or NULL. */
    uint64_t peak_bytes;         /* Of a process, or 0. */
};

void row_add(struct view *view, struct table *table, struct row *row);
/* Counters, records, and the estimate of a span that was timed on only some entries. */
void row_add_remarks(struct view *view, struct table *table, const struct row *row);
/* The list row of one function, or of a rollup with this name, which it frees. */
void row_add_group(struct view *view, struct table *table, const struct thread *tree,
                   const struct function_table *functions, uint32_t function, char *rollup);

/* With a sign for each of these node flags that applies. */
struct figure figure_total(struct view *view, uint64_t value, uint32_t flags);
struct figure figure_self(struct view *view, uint64_t value, uint32_t flags);
struct figure figure_calls(struct view *view, uint64_t calls, uint32_t flags);

/* Adds a node's own figures and amounts, without its records, to a node of `sums`. */
void sums_add(struct thread *sums, uint32_t into, const struct thread *from, uint32_t node,
              bool with_histogram);
uint32_t sums_extend(struct thread *sums, uint32_t parent);

#endif
