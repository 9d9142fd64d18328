/*
 * The call tree, and the inverted one. Every node is summed into one line: its own, or one that
 * stands for many.
 */
#include "report/model/children.h"
#include "report/model/inverted.h"
#include "report/output/text/folding.h"
#include "report/output/text/row.h"

#include <stdlib.h>

enum line_kind {
    LINE_NODE,
    LINE_WRAPPER, /* It is not printed. */
    LINE_FOLDED,  /* A node's children that are not shown. */
    LINE_SELF     /* A node's time outside its children. */
};

struct line {
    enum line_kind kind;
    uint32_t node; /* For the last two kinds the parent, or NO_NODE. */
    uint32_t depth;
    uint32_t folded, flags; /* Of the children that it stands for. */
    uint64_t calls;
    bool all_small, is_idle, has_siblings;
};

struct layout {
    struct view *view;
    const struct thread *tree;
    bool is_inverted;
    struct children children;
    uint64_t *totals, *order;
    struct tree_plan plan;
    uint32_t *line_of;
    uint32_t depth;
    bool walks_idle; /* The idle roots get a walk of their own, after the others. */
    ARRAY(struct line) lines;
    struct thread sums; /* A node for each line, with the figures of its whole subtree. */
    struct spread *spreads;
};

/* NULL where the totals give the order. */
static uint64_t *order_values(const struct view *view, const struct thread *tree)
{
    if (view->options->sort != SORT_SELF && view->chosen.kind != METRIC_PERCENTILE)
        return NULL;
    uint64_t *values = allocate(tree->nodes.count, sizeof *values);
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        values[i] = metric_self(&view->chosen, tree, i);
    return values;
}

/* Only for the nodes that are shown, which in a large tree are few. */
static void order_children(struct layout *layout, uint32_t parent)
{
    uint32_t count;
    uint32_t *children = (uint32_t *)children_of(&layout->children, parent, &count);
    if (layout->view->options->sort != SORT_CALL)
        sort_by_value(children, count, layout->order ? layout->order : layout->totals);
}

static uint32_t add_line(struct layout *layout, enum line_kind kind, uint32_t node, uint32_t parent)
{
    *ARRAY_ADD(layout->lines) =
        (struct line){kind, node, layout->depth, .all_small = true, .is_idle = layout->walks_idle};
    return sums_extend(&layout->sums, parent == NO_NODE ? NO_NODE : layout->line_of[parent]);
}

static bool is_of_other_walk(const struct layout *layout, uint32_t index)
{
    const struct node *node = &layout->tree->nodes.items[index];
    return node->parent == NO_NODE && folding_is_idle(layout->view, node) != layout->walks_idle;
}

static void fold_children(struct layout *layout, uint32_t parent)
{
    uint32_t count;
    const uint32_t *children = children_of(&layout->children, parent, &count);
    uint32_t folded = NO_NODE;
    for (uint32_t i = 0; i < count; i++) {
        if (layout->plan.outline.roles[children[i]] != ROLE_NONE ||
            is_of_other_walk(layout, children[i]))
            continue;
        if (folded == NO_NODE)
            folded = add_line(layout, LINE_FOLDED, parent, parent);
        const struct node *child = &layout->tree->nodes.items[children[i]];
        struct line *line = &layout->lines.items[folded];
        line->folded++;
        line->has_siblings = line->folded < count;
        line->flags |= child->flags;
        line->calls = add_saturating(line->calls, child->calls);
        line->all_small &=
            view_hides(layout->view, layout->totals[children[i]], layout->plan.whole);
        layout->line_of[children[i]] = folded;
    }
}

static bool enter(void *context, uint32_t node, uint32_t depth)
{
    struct layout *layout = context;
    enum role role = layout->plan.outline.roles[node];
    (void)depth; /* That counts wrappers too. */
    if (role == ROLE_NONE || is_of_other_walk(layout, node))
        return false;
    layout->line_of[node] = add_line(layout, role == ROLE_ROW ? LINE_NODE : LINE_WRAPPER, node,
                                     layout->tree->nodes.items[node].parent);
    layout->depth += role == ROLE_ROW;
    order_children(layout, node);
    return true;
}

static void leave(void *context, uint32_t node)
{
    struct layout *layout = context;
    const struct report_options *options = layout->view->options;
    if (layout->plan.outline.roles[node] != ROLE_ROW)
        return;
    uint32_t count;
    children_of(&layout->children, node, &count);
    if (count && !layout->walks_idle && view_within(layout->depth, options->depth)) {
        fold_children(layout, node);
        /* With no parent among the sums, it is not counted twice. */
        if (options->self_rows && !layout->is_inverted)
            sums_add(&layout->sums, add_line(layout, LINE_SELF, node, NO_NODE), layout->tree, node,
                     false);
    }
    layout->depth--;
}

static void walk(struct layout *layout, bool idle)
{
    layout->walks_idle = idle;
    children_walk(&layout->children, &(struct tree_visitor){enter, leave, layout});
    fold_children(layout, NO_NODE);
}

static void sum_lines(struct layout *layout)
{
    for (uint32_t i = 0; i < layout->tree->nodes.count; i++) {
        if (layout->line_of[i] == NO_NODE)
            layout->line_of[i] = layout->line_of[layout->tree->nodes.items[i].parent];
        sums_add(&layout->sums, layout->line_of[i], layout->tree, i, false);
    }
    for (uint32_t i = layout->sums.nodes.count; i-- > 0;)
        if (layout->sums.nodes.items[i].parent != NO_NODE)
            sums_add(&layout->sums, layout->sums.nodes.items[i].parent, &layout->sums, i, false);
}

static void describe_node(const struct layout *layout, uint32_t index, struct row *row)
{
    const struct view *view = layout->view;
    const struct node *node = &layout->tree->nodes.items[index];
    const struct symbol *symbol = &view->profile->symbols.items[node->symbol];
    row->name =
        outline_label(view, &layout->plan.outline, layout->tree, index, layout->is_inverted);
    row->location = symbol_location(view->profile, node->symbol, view->name_style);
    row->is_span = symbol->kind == SYMBOL_SPAN;
    row->lacks_calls = calls_are_unknown(symbol, node->calls, node->flags);
    row->flags = node->flags;
    row->self = metric_self(&view->metric, layout->tree, index);
    row->calls = node->calls;
    row->wall_ns = node->wall_ns;
    row->own = (struct place){layout->tree, index};
    row->spread = layout->spreads ? &layout->spreads[index] : NULL;
}

static void describe_rest(const struct layout *layout, const struct line *line, struct row *row)
{
    row->lacks_self = true;
    row->lacks_calls = !line->calls;
    row->calls = line->calls;
    row->flags = line->flags;
    if (line->kind == LINE_SELF) {
        row->name = copy_text("[self]");
        row->flags = flags_of_self(layout->tree->nodes.items[line->node].flags) & NODE_ESTIMATED;
    } else if (line->all_small) {
        row->name = format_text("[%s under %g%%]", figure_count(line->folded).text,
                                layout->view->options->hide_below);
    } else {
        row->name = format_text("[%s more]", figure_count(line->folded).text);
    }
}

/* All of an inverted row's figures are those of its root function's own work, on these paths. */
static void invert_row(const struct layout *layout, const struct line *line, struct row *row)
{
    const struct view *view = layout->view;
    if (line->kind == LINE_NODE) {
        uint32_t head = outline_head(&layout->plan.outline, layout->tree, line->node);
        row->detail.node = layout->line_of[head];
        free(row->location);
        row->location = symbol_location(view->profile, layout->tree->nodes.items[head].symbol,
                                        view->name_style);
    }
    const struct node *sum = &layout->sums.nodes.items[row->detail.node];
    row->title = "function < callers";
    row->is_list = row->is_self_only = true;
    row->lacks_self = row->is_span = false;
    row->self = metric_self(&view->metric, &layout->sums, row->detail.node);
    row->flags = line->depth ? sum->flags : flags_of_all_paths(sum->flags);
    row->calls = sum->calls;
    row->lacks_calls = !sum->calls;
    row->own = row->detail;
}

static uint64_t whole_of(const struct layout *layout, const struct line *line)
{
    uint32_t parent = line->node;
    if (line->kind == LINE_NODE)
        parent =
            layout->tree->nodes.items[outline_head(&layout->plan.outline, layout->tree, line->node)]
                .parent;
    if (layout->view->options->percent == PERCENT_OF_PARENT && parent != NO_NODE)
        return layout->totals[parent];
    return line->is_idle ? 0 : layout->plan.whole;
}

static void add_row(const struct layout *layout, struct table *table, uint32_t index)
{
    struct view *view = layout->view;
    const struct line *line = &layout->lines.items[index];
    struct row row = {.title = "function",
                      .depth = line->depth,
                      .total = metric_self(&view->metric, &layout->sums, index),
                      .whole = whole_of(layout, line),
                      .detail = {&layout->sums, index}};
    row.colour = view_colour(view, line->is_idle ? 0 : row.total, layout->plan.whole);
    if (line->kind == LINE_NODE)
        describe_node(layout, line->node, &row);
    else
        describe_rest(layout, line, &row);
    if (layout->is_inverted)
        invert_row(layout, line, &row);
    row_add(view, table, &row);
    if (line->kind == LINE_NODE && layout->is_inverted)
        table_link_function(
            table, layout->tree->nodes.items[layout->lines.items[row.detail.node].node].symbol);
    else if (line->kind == LINE_NODE)
        table_link_path(table, layout->tree, line->node);
}

static bool is_small_remainder(const struct layout *layout, uint32_t index)
{
    const struct line *line = &layout->lines.items[index];
    if (line->kind != LINE_FOLDED || !layout->plan.is_folded)
        return false;
    if (!line->has_siblings) /* Its parent's row tells as much. */
        return line->depth > 0;
    return metric_self(&layout->view->metric, &layout->sums, index) < layout->plan.least_rest;
}

static void print_lines(const struct layout *layout)
{
    struct table table = {0};
    bool has_idle = false;
    for (uint32_t i = 0; i < layout->lines.count; i++) {
        const struct line *line = &layout->lines.items[i];
        if (is_small_remainder(layout, i)) {
            layout->view->folded |= FOLDED_SMALL;
            continue;
        }
        if (line->is_idle && !has_idle)
            table_remark(&table, 0, copy_text("Idle threads, not in the shares:"));
        has_idle = line->is_idle;
        if (line->kind != LINE_WRAPPER)
            add_row(layout, &table, i);
    }
    view_print_table(layout->view, &table);
}

static void layout_free(struct layout *layout)
{
    children_free(&layout->children);
    thread_free(&layout->sums);
    outline_free(&layout->plan.outline);
    free(layout->totals);
    free(layout->order);
    free(layout->line_of);
    free(layout->lines.items);
    free(layout->spreads);
}

/* Takes a layout with only its view, tree, direction and spreads. */
static void print_layout(struct layout *layout)
{
    const struct thread *tree = layout->tree;
    layout->totals = metric_totals(&layout->view->metric, tree);
    layout->plan = folding_plan(layout->view, tree, layout->totals);
    layout->line_of = allocate(tree->nodes.count, sizeof(uint32_t));
    memset(layout->line_of, 0xff, tree->nodes.count * sizeof(uint32_t));
    layout->order = layout->is_inverted ? NULL : order_values(layout->view, tree);
    layout->children = children_build(tree, NULL);
    order_children(layout, NO_NODE);
    walk(layout, false);
    walk(layout, true);
    sum_lines(layout);
    print_lines(layout);
    layout_free(layout);
}

void view_tree(struct view *view, struct thread *tree)
{
    struct layout layout = {.view = view, .tree = tree};
    if (view->by_rank)
        layout.spreads = ranks_spread_nodes(view->profile, tree, &view->metric);
    print_layout(&layout);
}

void view_inverted(struct view *view, struct thread *tree)
{
    uint64_t *weights = allocate(tree->nodes.count, sizeof *weights), busy = 0;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        weights[i] = metric_self(&view->metric, tree, i);
        busy = add_saturating(busy, folding_is_idle(view, &tree->nodes.items[i]) ? 0 : weights[i]);
    }
    struct inversion how = {weights, least_of_share(view->options->hide_below, busy),
                            view->folds ? 0 : view->options->depth};
    struct inverted inverted = tree_invert(view->profile, tree, how);
    free(weights);
    print_layout(&(struct layout){view, &inverted.tree, .is_inverted = true});
    if (inverted.is_cut)
        view_print(view, "Callers stop at %s paths. To follow them further, raise --hide-below.",
                   figure_count(MOST_INVERTED_NODES).text);
    inverted_free(&inverted);
}
