/* The rows of each page of treeprof top. */
#include "cli/top/top.h"

#include "report/analysis/diff/subtract.h"
#include "report/model/children.h"
#include "report/model/names.h"

#include <stdlib.h>

enum {
    HOT_SHARE = 20 /* A node opens by itself at one in so many of the whole. */
};

char *top_row_label(const struct top *top, const struct top_row *row, bool full)
{
    unsigned style = NAME_PRINTABLE | (full ? 0 : NAME_SHORT);
    if (row->role == ROLE_NODE)
        return node_label(&top->data.profile, &top_tree(top)->nodes.items[row->item], style);
    return symbol_label(&top->data.profile, row->item, style);
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static const char *name_of(const struct top *top, const struct top_row *row)
{
    const struct profile *profile = &top->data.profile;
    return profile_text(profile, profile->symbols.items[top_row_symbol(top, row)].shown_name);
}

static int by_order(const void *left, const void *right, void *context)
{
    const struct top *top = context;
    const struct top_row *a = left, *b = right;
    int result = 0;
    if (top->order == ORDER_SELF)
        result = descending(a->self, b->self);
    else if (top->order == ORDER_CALLS)
        result = descending(a->calls, b->calls);
    else if (top->order == ORDER_NAME)
        result = strcmp(name_of(top, a), name_of(top, b));
    if (result == 0)
        result = descending(a->total, b->total);
    return result ? result : descending(b->item, a->item);
}

static void sort_from(struct top *top, top_row_list *rows, uint32_t first)
{
    if (rows->count > first)
        qsort_r(rows->items + first, rows->count - first, sizeof *rows->items, by_order, top);
}

struct tree_rows {
    struct top *top;
    struct children children;
    uint64_t *totals;
    bool *active;
    top_row_list pending; /* A stack: the last is shown next. */
};

static bool has_active_child(const struct tree_rows *tree, uint32_t node)
{
    uint32_t count;
    const uint32_t *children = children_of(&tree->children, node, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (tree->active[children[i]])
            return true;
    }
    return false;
}

static void push_children(struct tree_rows *tree, uint32_t parent, uint32_t depth)
{
    const struct thread *thread = top_tree(tree->top);
    uint32_t count, first = tree->pending.count;
    const uint32_t *children = children_of(&tree->children, parent, &count);
    for (const uint32_t *child = children; child < children + count; child++) {
        const struct node *node = &thread->nodes.items[*child];
        if (tree->active[*child])
            *ARRAY_ADD(tree->pending) =
                (struct top_row){.role = ROLE_NODE,
                                 .item = *child,
                                 .depth = depth,
                                 .flags = node->flags,
                                 .has_children = has_active_child(tree, *child),
                                 .total = tree->totals[*child],
                                 .self = metric_self(&tree->top->metric, thread, *child),
                                 .calls = node->calls,
                                 .self_cpu_ns = node->self_wall_ns - node->self_wait_ns,
                                 .hooks_ns = node->overhead_ns,
                                 .wall_ns = node->wall_ns,
                                 .wait_ns = node->wait_ns};
    }
    sort_from(tree->top, &tree->pending, first);
    for (uint32_t low = first, high = tree->pending.count; low + 1 < high; low++, high--) {
        struct top_row row = tree->pending.items[low];
        tree->pending.items[low] = tree->pending.items[high - 1];
        tree->pending.items[high - 1] = row;
    }
}

static bool is_open(struct top *top, const struct top_row *row)
{
    while (top->folding.count <= row->item)
        *ARRAY_ADD(top->folding) = FOLDING_UNDECIDED;
    uint8_t *folding = &top->folding.items[row->item];
    if (*folding == FOLDING_UNDECIDED && row->total > top->whole / HOT_SHARE)
        *folding = FOLDING_OPEN;
    return *folding == FOLDING_OPEN;
}

static void add_tree(struct top *top, top_row_list *rows, bool unfolded)
{
    const struct thread *thread = top_tree(top);
    struct tree_rows tree = {.top = top,
                             .children = children_build(thread, NULL),
                             .totals = metric_totals(&top->metric, thread),
                             .active = thread_active_nodes(thread)};
    push_children(&tree, NO_NODE, 0);
    while (tree.pending.count > 0) {
        struct top_row row = tree.pending.items[--tree.pending.count];
        *ARRAY_ADD(*rows) = row;
        if (is_open(top, &row) || unfolded)
            push_children(&tree, row.item, row.depth + 1);
    }
    free(tree.pending.items);
    free(tree.active);
    free(tree.totals);
    children_free(&tree.children);
}

static struct top_row function_row(const struct function *function)
{
    return (struct top_row){.role = ROLE_FUNCTION,
                            .item = function->symbol,
                            .flags = function->flags,
                            .total = function->total,
                            .self = function->self,
                            .calls = function->calls,
                            .self_cpu_ns = function->self_wall_ns - function->self_wait_ns,
                            .hooks_ns = function->overhead_ns,
                            .wall_ns = function->wall_ns,
                            .wait_ns = function->wait_ns};
}

static void add_functions(struct top *top, top_row_list *rows, const struct function_table *table)
{
    ARRAY_EACH(function, table->functions) {
        if (function->total || function->calls || function->wall_ns)
            *ARRAY_ADD(*rows) = function_row(function);
    }
    sort_from(top, rows, 0);
}

static void add_neighbours(struct top *top, top_row_list *rows, const struct function_table *table,
                           enum top_role role)
{
    uint32_t subject = table->of_symbol[top->place.subject], first = rows->count;
    ARRAY_EACH(edge, table->edges) {
        uint32_t near = role == ROLE_CALLER ? edge->callee : edge->caller;
        uint32_t far = role == ROLE_CALLER ? edge->caller : edge->callee;
        if (near == subject && far != NO_NODE && (edge->total || edge->calls))
            *ARRAY_ADD(*rows) = (struct top_row){.role = role,
                                                 .item = table->functions.items[far].symbol,
                                                 .flags = edge->flags,
                                                 .total = edge->total,
                                                 .calls = edge->calls};
    }
    sort_from(top, rows, first);
}

static void add_calls(struct top *top, top_row_list *rows, struct function_table *table)
{
    uint32_t subject = table->of_symbol[top->place.subject];
    if (subject == NO_NODE)
        return;
    function_table_add_edges(table, top_tree(top), &top->metric);
    add_neighbours(top, rows, table, ROLE_CALLER);
    *ARRAY_ADD(*rows) = function_row(&table->functions.items[subject]);
    add_neighbours(top, rows, table, ROLE_CALLEE);
}

static top_row_list page_rows(struct top *top, bool unfolded)
{
    top_row_list rows = {0};
    if (top->place.page == PAGE_TREE) {
        add_tree(top, &rows, unfolded);
        return rows;
    }
    struct function_table table =
        function_table_build(&top->data.profile, top_tree(top), &top->metric);
    if (top->place.page == PAGE_FUNCTIONS)
        add_functions(top, &rows, &table);
    else
        add_calls(top, &rows, &table);
    function_table_free(&table);
    return rows;
}

top_row_list top_rows_unfolded(struct top *top)
{
    return page_rows(top, true);
}

void top_rows_build(struct top *top)
{
    free(top->rows.items);
    top->whole = metric_sum(&top->metric, top_tree(top));
    top->rows = page_rows(top, false);
    top->cursor = 0;
    for (uint32_t i = 0; i < top->rows.count; i++) {
        if (top->rows.items[i].role == top->place.role &&
            top->rows.items[i].item == top->place.item)
            top->cursor = i;
    }
}
