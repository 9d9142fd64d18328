#include "report/model/ranks.h"

#include "report/model/combine.h"
#include "report/model/names.h"

#include <stdlib.h>

/* Steps through the ranks or threads, with the tree of one in memory at a time. */
struct rank_walk {
    const struct profile *profile;
    uint32_t *symbols;
    bool of_threads;
    uint32_t next, next_thread; /* A process, and one of its threads. */
    uint32_t ranks;
    int32_t rank; /* Or a tid. */
    struct thread tree;
};

static struct rank_walk walk_start(const struct profile *profile)
{
    return (struct rank_walk){.profile = profile,
                              .symbols = symbols_by_name(profile),
                              .of_threads = ranks_count(profile) < 2};
}

static bool is_region(const struct profile *profile, const struct node *node)
{
    return profile->symbols.items[node->symbol].kind == SYMBOL_REGION;
}

static bool ran_region(const struct profile *profile, const struct thread *thread)
{
    ARRAY_EACH(node, thread->nodes)
        if (is_region(profile, node))
            return true;
    return false;
}

static bool add_next_rank(struct rank_walk *walk)
{
    const struct process *processes = walk->profile->processes.items;
    uint32_t count = walk->profile->processes.count;
    while (walk->next < count && processes[walk->next].rank < 0)
        walk->next++;
    if (walk->next == count)
        return false;
    walk->rank = processes[walk->next].rank;
    for (; walk->next < count && processes[walk->next].rank == walk->rank; walk->next++)
        ARRAY_EACH(thread, processes[walk->next].threads)
            tree_add_thread(&walk->tree, thread, walk->symbols, NULL);
    return true;
}

static bool add_next_thread(struct rank_walk *walk)
{
    for (; walk->next < walk->profile->processes.count; walk->next++, walk->next_thread = 0) {
        const struct process *process = &walk->profile->processes.items[walk->next];
        while (walk->next_thread < process->threads.count) {
            const struct thread *thread = &process->threads.items[walk->next_thread++];
            if (!ran_region(walk->profile, thread))
                continue;
            walk->rank = (int32_t)thread->tid;
            tree_add_thread(&walk->tree, thread, walk->symbols, NULL);
            return true;
        }
    }
    return false;
}

static bool next_rank(struct rank_walk *walk)
{
    thread_free(&walk->tree);
    if (!(walk->of_threads ? add_next_thread(walk) : add_next_rank(walk))) {
        free(walk->symbols);
        return false;
    }
    walk->ranks++;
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

/* Counts as 0 those of `all` that lack the path or function. */
static void add_absent(struct spread *spread, uint32_t all, const struct rank_walk *walk)
{
    spread->of_threads = walk->of_threads;
    if (spread->ranks < all) {
        spread->min = 0;
        spread->ranks = all;
    }
}

/* For each node, how many threads ran the innermost region that it lies in; else 0. Free it. */
static uint32_t *team_sizes(const struct profile *profile, const struct thread *tree,
                            const struct spread *spreads)
{
    uint32_t *sizes = allocate(tree->nodes.count, sizeof *sizes);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        const char *name = profile_text(profile, profile->symbols.items[node->symbol].name);
        uint32_t around = node->parent == NO_NODE ? 0 : sizes[node->parent];
        /* Any thread of the team could have run a task. */
        sizes[i] = is_region(profile, node) && !region_is_task(name) ? spreads[i].ranks : around;
    }
    return sizes;
}

bool profile_has_spread(const struct profile *profile)
{
    if (ranks_count(profile) > 1)
        return true;
    bool has_regions = false;
    ARRAY_EACH(symbol, profile->symbols)
        has_regions |= symbol->kind == SYMBOL_REGION;
    uint32_t threads = 0;
    for (uint32_t i = 0; has_regions && i < profile->processes.count; i++) {
        ARRAY_EACH(thread, profile->processes.items[i].threads) {
            if (!ran_region(profile, thread))
                continue;
            if (thread->merged > 1) /* Only their sum is known. */
                return false;
            threads++;
        }
    }
    return threads > 1;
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
    struct rank_walk walk = walk_start(profile);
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
    uint32_t *teams = walk.of_threads ? team_sizes(profile, tree, spreads) : NULL;
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        add_absent(&spreads[i], teams ? teams[i] : walk.ranks, &walk);
    free(teams);
    return spreads;
}

/* For each function, the largest team in which it ran. Free it. */
static uint32_t *largest_teams(const struct profile *profile, const struct function_table *table,
                               const struct metric *metric)
{
    struct thread tree = tree_of_profile(profile);
    struct spread *spreads = ranks_spread_nodes(profile, &tree, metric);
    uint32_t *sizes = team_sizes(profile, &tree, spreads);
    uint32_t *largest = allocate(table->functions.count, sizeof *largest);
    for (uint32_t i = 0; i < tree.nodes.count; i++) {
        uint32_t function = table->of_symbol[tree.nodes.items[i].symbol];
        if (function != NO_NODE && sizes[i] > largest[function])
            largest[function] = sizes[i];
    }
    free(sizes);
    free(spreads);
    thread_free(&tree);
    return largest;
}

struct spread *ranks_spread_functions(const struct profile *profile,
                                      const struct function_table *table,
                                      const struct metric *metric, bool of_self)
{
    uint32_t count = table->functions.count;
    struct spread *spreads = allocate(count, sizeof *spreads);
    struct rank_walk walk = walk_start(profile);
    while (next_rank(&walk)) {
        struct function_table own =
            function_table_group(profile, &walk.tree, metric, table->of_symbol, count);
        ARRAY_EACH(function, own.functions)
            add_rank(&spreads[table->of_symbol[function->symbol]], walk.rank,
                     of_self ? function->self : function->total);
        function_table_free(&own);
    }
    uint32_t *teams = walk.of_threads ? largest_teams(profile, table, metric) : NULL;
    for (uint32_t i = 0; i < count; i++)
        add_absent(&spreads[i], teams ? teams[i] : walk.ranks, &walk);
    free(teams);
    return spreads;
}
