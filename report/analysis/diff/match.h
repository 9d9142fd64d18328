/* Matches the functions and paths of two profiles by name. */
#ifndef REPORT_ANALYSIS_DIFF_MATCH_H
#define REPORT_ANALYSIS_DIFF_MATCH_H

#include "report/analysis/diff/diff.h"

/*
 * Fills `names`, and gives each side's symbols their number in it; free both maps. A symbol there
 * has a file only if its name alone does not tell it from another.
 */
void match_symbols(struct profile *names, const struct profile sides[SIDES], uint32_t *maps[SIDES]);

/* Adds the thread's paths to the diff's tree. Returns each node's index there; free it. */
uint32_t *match_paths(struct diff *diff, const struct profile *profile, const struct thread *thread,
                      const uint32_t *map);

#endif
