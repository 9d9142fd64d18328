/* The call paths that call nothing further, each with its callers. */
#include "report/model/children.h"
#include "report/output/text/row.h"

#include <stdlib.h>

typedef ARRAY(uint32_t) node_list;

static node_list order_leaves(const struct view *view, const struct thread *tree)
{
    bool *is_parent = allocate(tree->nodes.count, sizeof *is_parent);
    uint64_t *values = allocate(tree->nodes.count, sizeof *values);
    ARRAY_EACH(node, tree->nodes)
        if (node->parent != NO_NODE)
            is_parent[node->parent] = true;
    node_list leaves = {0};
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        if (is_parent[i])
            continue;
        *ARRAY_ADD(leaves) = i;
        values[i] = metric_self(&view->chosen, tree, i);
    }
    if (view->options->sort != SORT_CALL)
        sort_by_value(leaves.items, leaves.count, values);
    free(is_parent);
    free(values);
    return leaves;
}

static struct row row_of(const struct view *view, struct place place, uint64_t whole)
{
    const struct node *node = &place.thread->nodes.items[place.node];
    uint64_t self = metric_self(&view->metric, place.thread, place.node);
    return (struct row){.title = "function < callers",
                        .colour = view_colour(view, self, whole),
                        .is_list = true,
                        .is_self_only = true,
                        .flags = node->flags,
                        .self = self,
                        .whole = whole,
                        .calls = node->calls,
                        .wall_ns = node->wall_ns,
                        .detail = place};
}

void view_leaves(struct view *view, struct thread *tree)
{
    uint64_t whole = metric_sum(&view->metric, tree);
    struct spread *spreads =
        view->by_rank ? ranks_spread_nodes(view->profile, tree, &view->metric) : NULL;
    node_list leaves = order_leaves(view, tree);
    struct thread others = {0};
    sums_extend(&others, NO_NODE);
    struct table table = {0};
    uint32_t shown = 0;
    ARRAY_EACH(leaf, leaves) {
        struct row row = row_of(view, (struct place){tree, *leaf}, whole);
        uint64_t weight = view_weight(view, &tree->nodes.items[*leaf], row.self);
        if (!view_within(shown, view->options->limit) || view_hides(view, weight, whole)) {
            sums_add(&others, 0, tree, *leaf, false);
            continue;
        }
        uint32_t symbol = tree->nodes.items[*leaf].symbol;
        row.own = row.detail;
        row.is_span = view->profile->symbols.items[symbol].kind == SYMBOL_SPAN;
        row.name = view_path(view, tree, *leaf);
        row.location = symbol_location(view->profile, symbol, view->name_style);
        row.spread = spreads ? &spreads[*leaf] : NULL;
        row_add(view, &table, &row);
        shown++;
    }
    if (shown < leaves.count) {
        struct row row = row_of(view, (struct place){&others, 0}, whole);
        row.name = format_text("[%s more]", figure_count(leaves.count - shown).text);
        row_add(view, &table, &row);
    }
    view_print_table(view, &table);
    thread_free(&others);
    free(leaves.items);
    free(spreads);
}
