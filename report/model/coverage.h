/*
 * How much of a process's CPU time its trees hold. Where a real part is missing, a thread of the
 * kind THREAD_UNCOVERED has it in one marker.
 */
#ifndef REPORT_MODEL_COVERAGE_H
#define REPORT_MODEL_COVERAGE_H

#include "report/model/model.h"

uint64_t process_kernel_cpu_ns(const struct process *process); /* 0 if unknown. */
/* Whether the trees are meant to hold all of it. */
bool process_has_coverage(const struct process *process);

/* Sets uncovered_ns from trees that have no marker and no filter, and adds the marker if it is due.
 */
void coverage_measure(struct profile *profile, struct process *process);
void coverage_remove_marker(struct process *process);
bool coverage_has_marker(const struct process *process);

/*
 * Gives the marker to all processes of the two profiles if one has it, or crossing its threshold
 * would look like a change. False if some don't know their CPU time: then none keeps it.
 */
bool coverage_align(struct profile *first, struct profile *second);

#endif
