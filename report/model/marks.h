/*
 * Which figures are marked as not exact. Every output asks here. `flags` are the node flags of a
 * path, or the union of those of several; results are sums of enum mark.
 */
#ifndef REPORT_MODEL_MARKS_H
#define REPORT_MODEL_MARKS_H

#include "report/model/metric.h"

enum mark {
    MARK_AT_LEAST = 1, /* ≥ */
    MARK_ESTIMATE = 2, /* ~ */
    MARK_HOOKS = 4,    /* ! */
    MARK_COMBINATIONS = 8
};

/* The flags of the sum of a whole profile, whose marks are those of a self figure. */
uint32_t profile_flags(const struct profile *profile);
uint32_t process_flags(const struct process *process);

/* The flags of a sum over all paths to a function, from the union of theirs. */
uint32_t flags_of_all_paths(uint32_t flags);
/* For a self figure that is shown as a total, as in a [self] row or an inverted tree. */
uint32_t flags_of_self(uint32_t flags);
/* What a node adds to the flags of a row whose total comes from a node above it. */
uint32_t flags_inside_total(uint32_t flags);

unsigned marks_of_calls(uint32_t flags);
unsigned marks_of_self(const struct metric *metric, uint32_t flags);
/* Of a figure that includes the callees'. `whole_flags` is from profile_flags. */
unsigned marks_of_total(const struct metric *metric, uint32_t flags, uint32_t whole_flags);
/* For a figure of which the hooks' cost is known, add this to either. */
unsigned marks_of_hooks(const struct metric *metric, uint64_t value, uint64_t cpu_ns,
                        uint64_t hooks_ns);
/* Of the sum of two figures. The hooks' part of a sum is not known. */
unsigned marks_of_sum(unsigned first, unsigned second);
/* True if a count of 0 only means that nobody counted, as for a function seen in samples. */
bool calls_are_unknown(const struct symbol *symbol, uint64_t calls, uint32_t flags);
/* Whether they took over a quarter of the CPU time that lies behind a time that is shown. */
bool hooks_are_heavy(uint64_t hooks_ns, uint64_t cpu_ns, uint64_t shown_ns);

/* With the signs in front. The ASCII form has >= for ≥. */
struct figure figure_marked(unsigned marks, struct figure plain);
struct figure figure_marked_ascii(unsigned marks, struct figure plain);

#endif
