/* How a figure differs between MPI ranks. Call profile_sort_and_dedup first. */
#ifndef REPORT_MODEL_RANKS_H
#define REPORT_MODEL_RANKS_H

#include "report/model/functions.h"

struct spread {
    uint64_t min, max, sum;
    uint32_t ranks;  /* A rank that lacks the path counts, as 0. */
    int32_t slowest; /* The lowest rank that has the maximum. */
};

static inline uint64_t spread_mean(const struct spread *spread)
{
    return spread->ranks ? spread->sum / spread->ranks : 0;
}

/* A rank's processes count as one, and those with no rank are left out. */
uint32_t ranks_count(const struct profile *profile);

/* Of each rank's sum. */
struct spread ranks_spread(const struct profile *profile, const struct metric *metric);
/* Of each node's total, in the profile's tree_of_profile. Free the result. */
struct spread *ranks_spread_nodes(const struct profile *profile, struct thread *tree,
                                  const struct metric *metric);
/* Of each function's self value or total, in a table of that tree. Free the result. */
struct spread *ranks_spread_functions(const struct profile *profile,
                                      const struct function_table *table,
                                      const struct metric *metric, bool of_self);

#endif
