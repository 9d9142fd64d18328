/* Where the time went: the functions that used it, and the paths from the top. */
#include "base/shell.h"
#include "report/model/children.h"
#include "report/output/text/outline.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_FUNCTIONS = 10,
    MOST_PATHS = 14,
    OWN_CALLERS = 2,
    MOST_CALLERS = 6
};

#define LEAST_FUNCTION_PERCENT 1.0
#define LEAST_PATH_PERCENT 2.0

static const char *subject_of(const struct summary *summary)
{
    return summary->metric.kind == METRIC_CPU ? "CPU time" : summary->metric.name;
}

/* Children lie side by side, after their parent. */
static uint32_t heaviest_caller(const struct inverted *inverted, uint32_t node)
{
    uint32_t heaviest = NO_NODE;
    for (uint32_t i = node + 1; i < inverted->tree.nodes.count; i++)
        if (inverted->tree.nodes.items[i].parent == node &&
            (heaviest == NO_NODE || inverted->weights[i] > inverted->weights[heaviest]))
            heaviest = i;
    return heaviest;
}

/*
 * The main callers as far as one of the program's own, and above that any that nearly all of its
 * part came through.
 */
static uint32_t follow_callers(const struct summary *summary, const struct inverted *inverted,
                               uint32_t node)
{
    uint64_t least = 1;
    for (int own = 0; own < OWN_CALLERS;) {
        uint32_t caller = heaviest_caller(inverted, node);
        if (caller == NO_NODE || inverted->weights[caller] < least)
            break;
        node = caller;
        if (own || !summary_is_plumbing(summary, inverted->tree.nodes.items[node].symbol))
            least = own++ ? least : least_of_share(85, inverted->weights[caller]);
    }
    return node;
}

struct entry *summary_add_callers(struct summary *summary, struct listing *listing,
                                  const struct inverted *inverted, uint32_t node, uint64_t whole)
{
    const struct view *view = summary->view;
    const struct node *nodes = inverted->tree.nodes.items;
    uint64_t value = inverted->weights[node];
    uint32_t last = follow_callers(summary, inverted, node);
    struct entry *entry = ARRAY_ADD(listing->entries);
    *entry = (struct entry){
        .share = figure_percent(value, whole),
        .name = symbol_label(view->profile, nodes[last].symbol, view->name_style),
        .location = symbol_is_of_runtime(view->profile, nodes[node].symbol)
                        ? NULL
                        : symbol_location(view->profile, nodes[node].symbol, view->name_style),
        .colour = view_colour(view, value, whole),
        .rank = listing->entries.count - 1,
        .symbol = nodes[node].symbol,
        .node = NO_NODE};
    for (uint32_t at = nodes[last].parent; at != NO_NODE; at = nodes[at].parent) {
        char *callee = symbol_label(view->profile, nodes[at].symbol, view->name_style);
        char *longer = format_text("%s < %s", callee, entry->name);
        free(callee);
        free(entry->name);
        entry->name = longer;
    }
    double via = 100 * (double)inverted->weights[last] / (double)value;
    if (via < 99.5)
        snprintf(entry->via.text, sizeof entry->via.text, "%.0f%%", via);
    return entry;
}

/* `sum` has the figures of all of a function's nodes. */
static void add_figures(struct summary *summary, struct entry *entry, const struct node *sum,
                        uint64_t self)
{
    struct view *view = summary->view;
    const struct metric *metric = &summary->metric;
    uint32_t flags = flags_of_all_paths(sum->flags);
    uint64_t taken = summary->lacks_hooks ? sum->overhead_ns : 0;
    unsigned marks =
        marks_of_self(metric, flags) |
        marks_of_hooks(metric, self + taken, sum->self_wall_ns - sum->self_wait_ns + taken,
                       sum->overhead_ns);
    entry->value = view_marked(view, marks, figure_of(metric->unit, self));
    if (sum->calls && metric->kind != METRIC_CALLS)
        entry->calls = view_marked(view, marks_of_calls(flags), figure_count(sum->calls));
}

/* As measured, the functions that are called most would come first, whatever they do. */
static void take_out_hooks(struct summary *summary)
{
    const struct node *whole = &summary->view->whole;
    uint64_t cpu_ns = whole->self_wall_ns - whole->self_wait_ns;
    summary->lacks_hooks = summary->metric.kind == METRIC_CPU && whole->overhead_ns > cpu_ns / 10 &&
                           whole->overhead_ns < cpu_ns;
    for (uint32_t i = 0; summary->lacks_hooks && i < summary->tree->nodes.count; i++) {
        struct node *node = &summary->tree->nodes.items[i];
        uint64_t own_ns = node->self_wall_ns - node->self_wait_ns;
        node->overhead_ns = node->overhead_ns < own_ns ? node->overhead_ns : own_ns;
        node->self_wall_ns -= node->overhead_ns;
        node->flags |= NODE_ESTIMATED;
    }
}

/* `malloc` is what a program can call less; `_int_malloc` and `brk` are not. */
static void collapse_runtime(struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    bool *of_runtime = allocate(profile->symbols.count, sizeof *of_runtime);
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        of_runtime[i] = symbol_is_of_runtime(profile, i);
    struct node *nodes = summary->tree->nodes.items;
    for (uint32_t i = summary->tree->nodes.count; i-- > 0;) {
        struct node *node = &nodes[i];
        if (node->parent == NO_NODE || !of_runtime[node->symbol] ||
            !of_runtime[nodes[node->parent].symbol])
            continue;
        node_add_figures(&nodes[node->parent],
                         &(struct node){.flags = node->flags & NODE_ANY_ESTIMATE,
                                        .samples = node->samples,
                                        .self_wall_ns = node->self_wall_ns,
                                        .self_wait_ns = node->self_wait_ns,
                                        .min_ns = NO_TIME});
        node->self_wall_ns = node->self_wait_ns = node->samples = 0;
    }
    free(of_runtime);
}

/* A name with a pattern's signs in it is matched whole, and so needs no anchors. */
static void suggest_function(struct summary *summary, uint32_t symbol, double share)
{
    const struct view *view = summary->view;
    if (!view->has_samples && summary->metric.kind == METRIC_CPU && share > 0.5) {
        summary_suggest_run(summary, WEIGHT_HOTTEST,
                            "see the hot lines, and the time inside libraries", "--sample cpu");
        return;
    }
    char *name = symbol_label(view->profile, symbol, NAME_SHORT);
    char *pattern = format_text(strpbrk(name, "([{*+|^") ? "%s" : "^%s$", name);
    char *word = shell_word(pattern);
    char *options = format_text("--function %s", word);
    summary_suggest(summary, WEIGHT_HOTTEST,
                    view->has_samples ? "see the first function's callers and hot lines"
                                      : "see the first function's callers and callees",
                    options);
    free(options);
    free(word);
    free(pattern);
    free(name);
}

/* What a function needs for a row. In a flat profile, less than the usual share will do. */
static uint64_t least_function(const struct summary *summary, const uint64_t *weights,
                               uint64_t whole)
{
    uint32_t count = summary->view->profile->symbols.count;
    uint64_t *sums = allocate(count, sizeof *sums);
    uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t i = 0; i < summary->tree->nodes.count; i++) {
        uint32_t symbol = summary->tree->nodes.items[i].symbol;
        sums[symbol] = add_saturating(sums[symbol], weights[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_by_value(order, count, sums);
    uint64_t least =
        MIN(least_of_share(LEAST_FUNCTION_PERCENT, whole), least_of_share(10, sums[order[0]]));
    least = MAX(least, count < MOST_FUNCTIONS ? 0 : sums[order[MOST_FUNCTIONS - 1]]);
    free(sums);
    free(order);
    return least;
}

/* It sums the inverted tree's figures into the roots. */
static void list_functions(struct summary *summary, struct inverted *inverted, uint64_t least,
                           uint64_t whole)
{
    struct node *nodes = inverted->tree.nodes.items;
    ARRAY(uint32_t) roots = {0};
    for (uint32_t i = inverted->tree.nodes.count; i-- > 0;) {
        if (nodes[i].parent != NO_NODE)
            node_add_figures(&nodes[nodes[i].parent], &nodes[i]);
        else if (inverted->weights[i] >= least)
            *ARRAY_ADD(roots) = i;
    }
    sort_by_value(roots.items, roots.count, inverted->weights);
    struct listing *listing = &summary->listings[LISTING_FUNCTIONS];
    bool has_via = false;
    for (uint32_t i = 0; i < roots.count && i < MOST_FUNCTIONS; i++) {
        struct entry *entry =
            summary_add_callers(summary, listing, inverted, roots.items[i], whole);
        add_figures(summary, entry, &nodes[roots.items[i]], inverted->weights[roots.items[i]]);
        has_via |= *entry->via.text != '\0';
    }
    listing->title = format_text("Where the %s went%s%s:", subject_of(summary),
                                 summary->lacks_hooks ? ", less the hooks' cost" : "",
                                 has_via ? " (via: share of these callers)" : "");
    listing->value_title = summary->metric.kind == METRIC_CALLS ? "count" : "self";
    listing->name_title = "function < main callers";
    if (roots.count)
        suggest_function(summary, nodes[roots.items[0]].symbol,
                         (double)inverted->weights[roots.items[0]] / (double)whole);
    free(roots.items);
}

void summarise_functions(struct summary *summary)
{
    take_out_hooks(summary);
    collapse_runtime(summary);
    uint64_t *weights = allocate(summary->tree->nodes.count, sizeof *weights), whole = 0;
    for (uint32_t i = 0; i < summary->tree->nodes.count; i++) {
        weights[i] = metric_self(&summary->metric, summary->tree, i);
        whole = add_saturating(whole, weights[i]);
    }
    if (whole) {
        uint64_t least = least_function(summary, weights, whole);
        struct inverted inverted =
            tree_invert(summary->view->profile, summary->tree,
                        (struct inversion){weights, least / 4 + 1, MOST_CALLERS + 1});
        list_functions(summary, &inverted, least, whole);
        inverted_free(&inverted);
    }
    free(weights);
}

struct path_walk {
    struct summary *summary;
    const struct outline *outline;
    const uint64_t *totals;
    uint64_t whole;
};

static void add_paths_below(const struct path_walk *walk, uint32_t parent, uint32_t depth)
{
    struct summary *summary = walk->summary;
    struct view *view = summary->view;
    const struct thread *tree = summary->tree;
    for (uint32_t rank = 0; rank < walk->outline->rows.count; rank++) {
        uint32_t row = walk->outline->rows.items[rank];
        if (tree->nodes.items[outline_head(walk->outline, tree, row)].parent != parent)
            continue;
        const struct node *node = &tree->nodes.items[row];
        uint64_t total = walk->totals[row];
        *ARRAY_ADD(summary->listings[LISTING_PATHS].entries) = (struct entry){
            .share = figure_percent(total, walk->whole),
            .value =
                view_marked(view, marks_of_total(&summary->metric, node->flags, view->whole_flags),
                            figure_of(summary->metric.unit, total)),
            .name = outline_label(view, walk->outline, tree, row, false),
            .depth = depth,
            .rank = rank,
            .symbol = node->symbol,
            .node = row};
        add_paths_below(walk, row, depth + 1);
    }
}

void summarise_paths(struct summary *summary)
{
    struct thread *tree = summary->tree;
    bool folds = recursion_takes_rows(tree, &summary->metric, LEAST_PATH_PERCENT);
    if (folds)
        tree_fold_recursion(summary->view->profile, tree);
    uint64_t *totals = metric_totals(&summary->metric, tree);
    uint64_t whole = metric_sum(&summary->metric, tree);
    struct outline outline =
        outline_choose(summary->view, tree,
                       (struct outline_rule){.weights = totals,
                                             .least = least_of_share(LEAST_PATH_PERCENT, whole),
                                             .rows = MOST_PATHS,
                                             .slack = least_of_share(8, whole),
                                             .loss = 30});
    if (outline.rows.count > 1) { /* One path is all in the list of functions. */
        summary->listings[LISTING_PATHS] = (struct listing){
            .title = format_text("Along which paths%s:", folds ? ", with recursion folded" : ""),
            .value_title = "total",
            .name_title = "caller > callee"};
        add_paths_below(&(struct path_walk){summary, &outline, totals, whole}, NO_NODE, 0);
    }
    outline_free(&outline);
    free(totals);
}
