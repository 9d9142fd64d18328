/*
 * How a figure differs between MPI ranks; or, in a profile with fewer than two, between the threads
 * that ran OpenMP regions. Call profile_sort_and_dedup first.
 */
#ifndef REPORT_MODEL_RANKS_H
#define REPORT_MODEL_RANKS_H

#include "report/model/functions.h"

struct spread {
    uint64_t min, max, sum;
    /* A rank that lacks the path counts, as 0. So does a thread that ran the region around it. */
    uint32_t ranks;
    int32_t slowest; /* The lowest rank that has the maximum, or the first thread's tid. */
    bool of_threads;
};

static inline uint64_t spread_mean(const struct spread *spread)
{
    return spread->ranks ? spread->sum / spread->ranks : 0;
}

/* A rank's processes count as one, and those with no rank are left out. */
uint32_t ranks_count(const struct profile *profile);
/* Whether there are ranks or threads to compare. */
bool profile_has_spread(const struct profile *profile);

/* Of each rank's sum; never of threads. */
struct spread ranks_spread(const struct profile *profile, const struct metric *metric);
/* Of each node's total, in the profile's tree_of_profile. Free the result. */
struct spread *ranks_spread_nodes(const struct profile *profile, struct thread *tree,
                                  const struct metric *metric);
/* Of each function's self value or total, in a table of that tree. Free the result. */
struct spread *ranks_spread_functions(const struct profile *profile,
                                      const struct function_table *table,
                                      const struct metric *metric, bool of_self);

#endif
