#include "report/model/functions.h"

#include "report/model/children.h"
#include "report/model/marks.h"

#include <stdlib.h>

/* Nodes sorted into groups, such as the nodes of one function or of one edge. */
struct grouping {
    uint32_t *of_node; /* NO_NODE for a node in no group. */
    uint32_t count;
    uint32_t *open;  /* For each group, how many of its nodes are on the walk's path. */
    bool *outermost; /* For each node: no ancestor is in its group. */
};

static bool enter_group(void *context, uint32_t node, uint32_t depth)
{
    struct grouping *grouping = context;
    (void)depth;
    if (grouping->of_node[node] != NO_NODE)
        grouping->outermost[node] = grouping->open[grouping->of_node[node]]++ == 0;
    return true;
}

static void leave_group(void *context, uint32_t node)
{
    struct grouping *grouping = context;
    if (grouping->of_node[node] != NO_NODE)
        grouping->open[grouping->of_node[node]]--;
}

static void find_outermost(struct grouping *grouping, const struct thread *tree)
{
    grouping->open = allocate(grouping->count, sizeof *grouping->open);
    grouping->outermost = allocate(tree->nodes.count, sizeof *grouping->outermost);
    struct children children = children_build(tree, NULL);
    children_walk(&children, &(struct tree_visitor){enter_group, leave_group, grouping});
    children_free(&children);
}

static void grouping_free(struct grouping *grouping)
{
    free(grouping->of_node);
    free(grouping->open);
    free(grouping->outermost);
}

/* Percentiles don't add, but their histograms do. */
static uint64_t *group_percentiles(const struct grouping *grouping, const struct thread *tree,
                                   const struct metric *metric)
{
    struct thread groups = {0};
    for (uint32_t i = 0; i < grouping->count; i++)
        *ARRAY_ADD(groups.nodes) = (struct node){.parent = NO_NODE, .min_ns = NO_TIME};
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t group = grouping->of_node[i];
        if (group == NO_NODE)
            continue;
        node_add_figures(&groups.nodes.items[group], &tree->nodes.items[i]);
        for (uint32_t link = tree->nodes.items[i].amounts; link;) {
            const struct amount *amount = &tree->amounts.items[link - 1];
            if (amount->kind == AMOUNT_LATENCY)
                thread_add_amount(&groups, group, AMOUNT_LATENCY, amount->key, amount->value);
            link = amount->next;
        }
    }
    uint64_t *values = metric_totals(metric, &groups);
    thread_free(&groups);
    return values;
}

static uint64_t *group_totals(const struct grouping *grouping, const struct thread *tree,
                              const struct metric *metric)
{
    if (metric->kind == METRIC_PERCENTILE)
        return group_percentiles(grouping, tree, metric);
    uint64_t *of_node = metric_totals(metric, tree);
    uint64_t *totals = allocate(grouping->count, sizeof *totals);
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        if (grouping->outermost[i])
            totals[grouping->of_node[i]] = add_saturating(totals[grouping->of_node[i]], of_node[i]);
    free(of_node);
    return totals;
}

void function_add_calls(struct function *function, const struct node *node)
{
    function->flags |= flags_of_all_paths(node->flags);
    function->calls = add_saturating(function->calls, node->calls);
}

static void add_node(struct function *function, const struct node *node, bool outermost)
{
    uint32_t earlier = function->flags;
    function_add_calls(function, node);
    if (!outermost)
        function->flags = earlier | flags_inside_total(function->flags);
    function->samples = add_saturating(function->samples, node->samples);
    function->self_wall_ns = add_saturating(function->self_wall_ns, node->self_wall_ns);
    function->self_wait_ns = add_saturating(function->self_wait_ns, node->self_wait_ns);
    function->overhead_ns = add_saturating(function->overhead_ns, node->overhead_ns);
    if (node->min_ns < function->min_ns)
        function->min_ns = node->min_ns;
    if (node->max_ns > function->max_ns)
        function->max_ns = node->max_ns;
    if (outermost) {
        function->wall_ns = add_saturating(function->wall_ns, node->wall_ns);
        function->wait_ns = add_saturating(function->wait_ns, node->wait_ns);
    }
}

static uint32_t *no_nodes(uint32_t count)
{
    return memset(allocate(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static struct grouping list_functions(struct function_table *table, const struct thread *tree,
                                      const uint32_t *groups, uint32_t group_count)
{
    struct grouping grouping = {.of_node = no_nodes(tree->nodes.count)};
    uint32_t *of_group = no_nodes(group_count);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t symbol = tree->nodes.items[i].symbol;
        uint32_t group = groups ? groups[symbol] : symbol;
        if (group == NO_NODE)
            continue;
        if (of_group[group] == NO_NODE) {
            of_group[group] = grouping.count++;
            *ARRAY_ADD(table->functions) = (struct function){.symbol = symbol, .min_ns = NO_TIME};
        }
        grouping.of_node[i] = table->of_symbol[symbol] = of_group[group];
    }
    free(of_group);
    return grouping;
}

/* Lists the functions with the figures that no metric changes. */
static struct grouping group_functions(struct function_table *table, const struct profile *profile,
                                       const struct thread *tree, const uint32_t *groups,
                                       uint32_t group_count)
{
    *table = (struct function_table){.of_symbol = no_nodes(profile->symbols.count)};
    struct grouping grouping = list_functions(table, tree, groups, group_count);
    find_outermost(&grouping, tree);
    for (uint32_t i = 0; table->functions.count && i < tree->nodes.count; i++)
        if (grouping.of_node[i] != NO_NODE)
            add_node(&table->functions.items[grouping.of_node[i]], &tree->nodes.items[i],
                     grouping.outermost[i]);
    return grouping;
}

static void measure_functions(struct function_table *table, const struct grouping *grouping,
                              const struct thread *tree, const struct metric *metric)
{
    uint64_t *totals = group_totals(grouping, tree, metric);
    bool adds = metric->kind != METRIC_PERCENTILE;
    for (uint32_t i = 0; table->functions.count && i < tree->nodes.count; i++) {
        if (grouping->of_node[i] == NO_NODE)
            continue;
        struct function *function = &table->functions.items[grouping->of_node[i]];
        function->total = totals[grouping->of_node[i]];
        function->self =
            adds ? add_saturating(function->self, metric_self(metric, tree, i)) : function->total;
    }
    free(totals);
}

struct function_table function_table_group(const struct profile *profile, const struct thread *tree,
                                           const struct metric *metric, const uint32_t *groups,
                                           uint32_t group_count)
{
    struct function_table table;
    struct grouping grouping = group_functions(&table, profile, tree, groups, group_count);
    measure_functions(&table, &grouping, tree, metric);
    grouping_free(&grouping);
    return table;
}

struct function_table function_table_build(const struct profile *profile, const struct thread *tree,
                                           const struct metric *metric)
{
    return function_table_group(profile, tree, metric, NULL, profile->symbols.count);
}

struct edge_search {
    const struct function_table *table;
    uint32_t caller, callee;
};

static bool edge_matches(const void *context, uint32_t item)
{
    const struct edge_search *search = context;
    const struct call_edge *edge = &search->table->edges.items[item];
    return edge->caller == search->caller && edge->callee == search->callee;
}

static uint32_t add_edge(struct function_table *table, struct index *index,
                         const struct thread *tree, const struct node *node)
{
    struct edge_search search = {table, NO_NODE, table->of_symbol[node->symbol]};
    if (search.callee == NO_NODE)
        return NO_NODE;
    if (node->parent != NO_NODE)
        search.caller = table->of_symbol[tree->nodes.items[node->parent].symbol];
    uint64_t hash = hash_mix(0, (uint64_t)search.caller << 32 | search.callee);
    uint32_t item = index_find(index, hash, edge_matches, &search);
    if (item == INDEX_NONE) {
        item = table->edges.count;
        *ARRAY_ADD(table->edges) =
            (struct call_edge){.caller = search.caller, .callee = search.callee};
        index_add(index, hash, item);
    }
    struct call_edge *edge = &table->edges.items[item];
    edge->calls = add_saturating(edge->calls, node->calls);
    edge->flags |= node->flags;
    return item;
}

static struct grouping group_edges(struct function_table *table, const struct thread *tree)
{
    struct grouping grouping = {.of_node = no_nodes(tree->nodes.count)};
    struct index index = {0};
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        grouping.of_node[i] = add_edge(table, &index, tree, &tree->nodes.items[i]);
    index_free(&index);
    grouping.count = table->edges.count;
    find_outermost(&grouping, tree);
    return grouping;
}

static void measure_edges(struct function_table *table, const struct grouping *grouping,
                          const struct thread *tree, const struct metric *metric)
{
    uint64_t *totals = group_totals(grouping, tree, metric);
    for (uint32_t i = 0; i < table->edges.count; i++)
        table->edges.items[i].total = totals[i];
    free(totals);
}

void function_table_add_edges(struct function_table *table, const struct thread *tree,
                              const struct metric *metric)
{
    struct grouping grouping = group_edges(table, tree);
    measure_edges(table, &grouping, tree, metric);
    grouping_free(&grouping);
}

static void *copy_items(const void *items, uint32_t count, size_t size)
{
    return items ? memcpy(allocate(count, size), items, count * size) : NULL;
}

struct function_table *function_tables_build(const struct profile *profile,
                                             const struct thread *tree, const metric_list *metrics)
{
    struct function_table rows, *tables = allocate(metrics->count, sizeof *tables);
    uint32_t symbols = profile->symbols.count;
    struct grouping functions = group_functions(&rows, profile, tree, NULL, symbols);
    struct grouping edges = group_edges(&rows, tree);
    for (uint32_t i = 0; i < metrics->count; i++) {
        struct function_table *table = &tables[i];
        table->functions.count = table->functions.capacity = functions.count;
        table->functions.items =
            copy_items(rows.functions.items, functions.count, sizeof(struct function));
        table->edges.count = table->edges.capacity = edges.count;
        table->edges.items = copy_items(rows.edges.items, edges.count, sizeof(struct call_edge));
        table->of_symbol = copy_items(rows.of_symbol, symbols, sizeof(uint32_t));
        measure_functions(table, &functions, tree, &metrics->items[i]);
        measure_edges(table, &edges, tree, &metrics->items[i]);
    }
    grouping_free(&functions);
    grouping_free(&edges);
    function_table_free(&rows);
    return tables;
}

void function_tables_free(struct function_table *tables, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        function_table_free(&tables[i]);
    free(tables);
}

uint32_t *function_table_order(const struct function_table *table, bool by_self)
{
    uint32_t count = table->functions.count;
    uint32_t *order = allocate(count, sizeof *order);
    uint64_t *values = allocate(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = i;
        values[i] = by_self ? table->functions.items[i].self : table->functions.items[i].total;
    }
    sort_by_value(order, count, values);
    free(values);
    return order;
}

void function_table_free(struct function_table *table)
{
    free(table->functions.items);
    free(table->edges.items);
    free(table->of_symbol);
    *table = (struct function_table){0};
}
