/*
 * Many threads as one tree. A tree is a struct thread with totals, records, amounts, lines and
 * locks but no events; release it with thread_free.
 */
#ifndef REPORT_MODEL_COMBINE_H
#define REPORT_MODEL_COMBINE_H

#include "report/model/model.h"

/*
 * For each symbol, the one that stands for all with its name, source file and module's base name.
 * So builds and ranks agree. Different functions still stay apart: see namesakes.h. Free it.
 */
uint32_t *symbols_by_name(const struct profile *profile);

/*
 * Adds `from`, of the same profile, to `tree`; call thread_sum_totals after the last. `symbols`
 * maps symbols and may be NULL. `placed`, unless NULL, receives each node's index in the tree.
 */
void tree_add_thread(struct thread *tree, const struct thread *from, const uint32_t *symbols,
                     uint32_t *placed);

struct thread tree_of_profile(const struct profile *profile);
/* The same with half the memory: it leaves the profile's threads without nodes. */
struct thread tree_take_profile(struct profile *profile);

/* Adds the figures, amounts and records of one node to another. */
void tree_add_node(struct thread *tree, uint32_t into, const struct thread *from, uint32_t node);
/* Adds lines and locks, each to the node that `placed` gives; those of NO_NODE are left out. */
void tree_add_details(struct thread *tree, const struct thread *from, const uint32_t *placed);

/* The sum of every node's own figures. Also counts the threads, without fibers. */
struct node profile_sum(const struct profile *profile, uint64_t *threads);

#endif
