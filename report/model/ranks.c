#include "report/model/ranks.h"

#include "report/model/combine.h"

#include <stdlib.h>

/* Steps through the ranks, with one rank's tree in memory at a time. */
struct rank_walk {
    const struct profile *profile;
    uint32_t *symbols;
    uint32_t next; /* Process. */
    uint32_t ranks;
    int32_t rank;
    struct thread tree;
};

static bool next_rank(struct rank_walk *walk)
{
    const struct process *processes = walk->profile->processes.items;
    uint32_t count = walk->profile->processes.count;
    thread_free(&walk->tree);
    while (walk->next < count && processes[walk->next].rank < 0)
        walk->next++;
    if (walk->next == count) {
        free(walk->symbols);
        return false;
    }
    if (!walk->symbols)
        walk->symbols = symbols_by_name(walk->profile);
    walk->rank = processes[walk->next].rank;
    walk->ranks++;
    for (; walk->next < count && processes[walk->next].rank == walk->rank; walk->next++)
        ARRAY_EACH(thread, processes[walk->next].threads)
            tree_add_thread(&walk->tree, thread, walk->symbols, NULL);
    thread_sum_totals(&walk->tree);
    return true;
}

static void add_rank(struct spread *spread, int32_t rank, uint64_t value)
{
    if (!spread->ranks || value < spread->min)
        spread->min = value;
    if (!spread->ranks || value > spread->max) {
        spread->max = value;
        spread->slowest = rank;
    }
    spread->sum = add_saturating(spread->sum, value);
    spread->ranks++;
}

static struct spread *add_absent_ranks(struct spread *spreads, uint32_t count, uint32_t ranks)
{
    for (uint32_t i = 0; i < count; i++) {
        if (spreads[i].ranks < ranks)
            spreads[i].min = 0;
        spreads[i].ranks = ranks;
    }
    return spreads;
}

uint32_t ranks_count(const struct profile *profile)
{
    uint32_t count = 0;
    int32_t last = -1;
    ARRAY_EACH(process, profile->processes) {
        count += process->rank > last;
        last = process->rank;
    }
    return count;
}

struct spread ranks_spread(const struct profile *profile, const struct metric *metric)
{
    struct spread spread = {0};
    uint64_t sum = 0;
    ARRAY_EACH(process, profile->processes) {
        if (process->rank < 0)
            continue;
        ARRAY_EACH(thread, process->threads)
            sum = add_saturating(sum, metric_sum(metric, thread));
        bool is_last = process + 1 == profile->processes.items + profile->processes.count;
        if (is_last || process[1].rank != process->rank) {
            add_rank(&spread, process->rank, sum);
            sum = 0;
        }
    }
    return spread;
}

struct spread *ranks_spread_nodes(const struct profile *profile, struct thread *tree,
                                  const struct metric *metric)
{
    struct spread *spreads = allocate(tree->nodes.count, sizeof *spreads);
    struct rank_walk walk = {.profile = profile};
    while (next_rank(&walk)) {
        uint64_t *totals = metric_totals(metric, &walk.tree);
        uint32_t *placed = allocate(walk.tree.nodes.count, sizeof *placed);
        for (uint32_t i = 0; i < walk.tree.nodes.count; i++) {
            const struct node *node = &walk.tree.nodes.items[i];
            placed[i] = thread_child(tree, node->parent == NO_NODE ? NO_NODE : placed[node->parent],
                                     node->symbol, node_tag(node));
            add_rank(&spreads[placed[i]], walk.rank, totals[i]);
        }
        free(placed);
        free(totals);
    }
    return add_absent_ranks(spreads, tree->nodes.count, walk.ranks);
}

struct spread *ranks_spread_functions(const struct profile *profile,
                                      const struct function_table *table,
                                      const struct metric *metric, bool of_self)
{
    uint32_t count = table->functions.count;
    struct spread *spreads = allocate(count, sizeof *spreads);
    struct rank_walk walk = {.profile = profile};
    while (next_rank(&walk)) {
        struct function_table own =
            function_table_group(profile, &walk.tree, metric, table->of_symbol, count);
        ARRAY_EACH(function, own.functions)
            add_rank(&spreads[table->of_symbol[function->symbol]], walk.rank,
                     of_self ? function->self : function->total);
        function_table_free(&own);
    }
    return add_absent_ranks(spreads, count, walk.ranks);
}
