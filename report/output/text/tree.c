/* The call tree. Every node is summed into one row: its own, or one that stands for many. */
#include "report/model/children.h"
#include "report/output/text/row.h"

#include <stdlib.h>

enum line_kind {
    LINE_NODE,
    LINE_FOLDED, /* A node's children that are not shown. */
    LINE_SELF    /* A node's time outside its children. */
};

struct line {
    enum line_kind kind;
    uint32_t node; /* For the last two kinds the parent, or NO_NODE. */
    uint32_t depth;
    uint32_t folded, flags; /* Of the children that it stands for. */
    uint64_t calls;
    bool all_small;
};

struct outline {
    struct view *view;
    const struct thread *tree;
    struct children children;
    uint64_t *totals, *order;
    uint64_t whole;
    bool *shown;
    uint32_t *line_of;
    uint32_t depth;
    ARRAY(struct line) lines;
    struct thread sums; /* A node for each line, with the figures of its whole subtree. */
    struct spread *spreads;
};

static uint64_t *weigh_nodes(const struct outline *outline)
{
    uint64_t *weights = allocate(outline->tree->nodes.count, sizeof *weights);
    for (uint32_t i = outline->tree->nodes.count; i-- > 0;) {
        const struct node *node = &outline->tree->nodes.items[i];
        uint64_t own = view_weight(outline->view, node, outline->totals[i]);
        weights[i] = own > weights[i] ? own : weights[i];
        if (weights[i] > outline->totals[i] && node->parent != NO_NODE &&
            weights[i] > weights[node->parent])
            weights[node->parent] = weights[i];
    }
    return weights;
}

/* A parent always sorts before its children, so the first N nodes form a tree. */
static void choose_nodes(struct outline *outline)
{
    const struct report_options *options = outline->view->options;
    uint32_t count = outline->tree->nodes.count;
    uint32_t *depths = allocate(count, sizeof *depths);
    uint64_t *weights = weigh_nodes(outline);
    ARRAY(uint32_t) chosen = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = outline->tree->nodes.items[i].parent;
        depths[i] = parent == NO_NODE ? 0 : depths[parent] + 1;
        if (view_within(depths[i], options->depth) &&
            !view_hides(outline->view, weights[i], outline->whole))
            *ARRAY_ADD(chosen) = i;
    }
    if (!view_within(chosen.count, options->limit)) {
        sort_by_value(chosen.items, chosen.count, weights);
        chosen.count = options->limit;
    }
    outline->shown = allocate(count, sizeof *outline->shown);
    ARRAY_EACH(node, chosen)
        outline->shown[*node] = true;
    free(chosen.items);
    free(weights);
    free(depths);
}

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
static void order_children(struct outline *outline, uint32_t parent)
{
    uint32_t count;
    uint32_t *children = (uint32_t *)children_of(&outline->children, parent, &count);
    if (outline->view->options->sort != SORT_CALL)
        sort_by_value(children, count, outline->order ? outline->order : outline->totals);
}

static uint32_t add_line(struct outline *outline, enum line_kind kind, uint32_t node,
                         uint32_t parent)
{
    *ARRAY_ADD(outline->lines) = (struct line){kind, node, outline->depth, .all_small = true};
    return sums_extend(&outline->sums, parent == NO_NODE ? NO_NODE : outline->line_of[parent]);
}

static void fold_children(struct outline *outline, uint32_t parent)
{
    uint32_t count;
    const uint32_t *children = children_of(&outline->children, parent, &count);
    uint32_t folded = NO_NODE;
    for (uint32_t i = 0; i < count; i++) {
        if (outline->shown[children[i]])
            continue;
        if (folded == NO_NODE)
            folded = add_line(outline, LINE_FOLDED, parent, parent);
        const struct node *child = &outline->tree->nodes.items[children[i]];
        struct line *line = &outline->lines.items[folded];
        line->folded++;
        line->flags |= child->flags;
        line->calls = add_saturating(line->calls, child->calls);
        line->all_small &= view_hides(outline->view, outline->totals[children[i]], outline->whole);
        outline->line_of[children[i]] = folded;
    }
}

static bool enter(void *context, uint32_t node, uint32_t depth)
{
    struct outline *outline = context;
    if (!outline->shown[node])
        return false;
    outline->line_of[node] =
        add_line(outline, LINE_NODE, node, outline->tree->nodes.items[node].parent);
    outline->depth = depth + 1;
    order_children(outline, node);
    return true;
}

static void leave(void *context, uint32_t node)
{
    struct outline *outline = context;
    const struct report_options *options = outline->view->options;
    uint32_t count;
    children_of(&outline->children, node, &count);
    if (count && view_within(outline->depth, options->depth)) {
        fold_children(outline, node);
        if (options->self_rows) /* With no parent among the sums, it is not counted twice. */
            sums_add(&outline->sums, add_line(outline, LINE_SELF, node, NO_NODE), outline->tree,
                     node, false);
    }
    outline->depth--;
}

static void sum_lines(struct outline *outline)
{
    for (uint32_t i = 0; i < outline->tree->nodes.count; i++) {
        if (outline->line_of[i] == NO_NODE)
            outline->line_of[i] = outline->line_of[outline->tree->nodes.items[i].parent];
        sums_add(&outline->sums, outline->line_of[i], outline->tree, i, false);
    }
    for (uint32_t i = outline->sums.nodes.count; i-- > 0;)
        if (outline->sums.nodes.items[i].parent != NO_NODE)
            sums_add(&outline->sums, outline->sums.nodes.items[i].parent, &outline->sums, i, false);
}

static void describe_node(const struct outline *outline, uint32_t index, struct row *row)
{
    const struct view *view = outline->view;
    const struct node *node = &outline->tree->nodes.items[index];
    uint32_t kind = view->profile->symbols.items[node->symbol].kind;
    row->name = node_label(view->profile, node, view->name_style);
    row->location = symbol_location(view->profile, node->symbol, view->name_style);
    row->is_span = kind == SYMBOL_SPAN;
    row->lacks_calls = !node->calls && (kind == SYMBOL_SAMPLED || kind == SYMBOL_MARKER);
    row->flags = node->flags;
    row->self = metric_self(&view->metric, outline->tree, index);
    row->calls = node->calls;
    row->wall_ns = node->wall_ns;
    row->own = (struct place){outline->tree, index};
    row->spread = outline->spreads ? &outline->spreads[index] : NULL;
}

static void describe_rest(const struct outline *outline, const struct line *line, struct row *row)
{
    row->lacks_self = true;
    row->lacks_calls = !line->calls;
    row->calls = line->calls;
    row->flags = line->flags;
    if (line->kind == LINE_SELF) {
        row->name = copy_text("[self]");
        row->flags = flags_of_self(outline->tree->nodes.items[line->node].flags) & NODE_ESTIMATED;
    } else if (line->all_small) {
        row->name = format_text("[%s under %g%%]", figure_count(line->folded).text,
                                outline->view->options->hide_below);
    } else {
        row->name = format_text("[%s more]", figure_count(line->folded).text);
    }
}

static void add_row(const struct outline *outline, struct table *table, uint32_t index)
{
    struct view *view = outline->view;
    const struct line *line = &outline->lines.items[index];
    struct row row = {.title = "function",
                      .depth = line->depth,
                      .total = metric_self(&view->metric, &outline->sums, index),
                      .whole = outline->whole,
                      .detail = {&outline->sums, index}};
    row.colour = view_colour(view, row.total, outline->whole);
    uint32_t parent =
        line->kind == LINE_NODE ? outline->tree->nodes.items[line->node].parent : line->node;
    if (view->options->percent == PERCENT_OF_PARENT && parent != NO_NODE)
        row.whole = outline->totals[parent];
    if (line->kind == LINE_NODE)
        describe_node(outline, line->node, &row);
    else
        describe_rest(outline, line, &row);
    row_add(view, table, &row);
}

static void outline_free(struct outline *outline)
{
    children_free(&outline->children);
    thread_free(&outline->sums);
    free(outline->totals);
    free(outline->order);
    free(outline->shown);
    free(outline->line_of);
    free(outline->lines.items);
    free(outline->spreads);
}

void view_tree(struct view *view, struct thread *tree)
{
    struct outline outline = {.view = view,
                              .tree = tree,
                              .totals = metric_totals(&view->metric, tree),
                              .whole = metric_sum(&view->metric, tree),
                              .line_of = allocate(tree->nodes.count, sizeof(uint32_t))};
    memset(outline.line_of, 0xff, tree->nodes.count * sizeof(uint32_t));
    if (view->by_rank)
        outline.spreads = ranks_spread_nodes(view->profile, tree, &view->metric);
    choose_nodes(&outline);
    outline.order = order_values(view, tree);
    outline.children = children_build(tree, NULL);
    order_children(&outline, NO_NODE);
    children_walk(&outline.children, &(struct tree_visitor){enter, leave, &outline});
    fold_children(&outline, NO_NODE);
    sum_lines(&outline);

    struct table table = {0};
    for (uint32_t i = 0; i < outline.lines.count; i++)
        if (!view->is_brief || outline.lines.items[i].kind == LINE_NODE)
            add_row(&outline, &table, i);
    view_print_table(view, &table);
    outline_free(&outline);
}
