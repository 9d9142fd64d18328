/* OpenMP's regions and idle workers, from the live file into the model: see format/openmp.h. */
#ifndef REPORT_READ_LIVE_OPENMP_H
#define REPORT_READ_LIVE_OPENMP_H

#include "report/read/live/tree.h"

/* For a site with LIVE_SITE_REGION. */
uint32_t openmp_region_symbol(struct reading *reading, const struct live_site *site);

/*
 * Whether the symbol is a function that the compiler made for a construct, such as `f._omp_fn.0`,
 * and that `parent` stands for. It then gets no node.
 */
bool openmp_folds(const struct reading *reading, uint32_t parent, uint32_t symbol);

/* Takes the part out of a worker's remainder that came after its last region, and returns that. */
struct remainder openmp_split_remainder(const struct reading *reading, struct remainder *remainder);
/* After a tree's nodes and samples. */
void openmp_finish_tree(struct reading *reading, struct remainder idle);

/* After all trees. Tells a user who did not give --with openmp that it would help. */
void openmp_finish_process(struct reading *reading);

#endif
