#include "report/output/text/folding.h"

#include "report/model/idle.h"

#include <stdlib.h>

enum {
    SHORT_TREE = 20, /* Rows. One that has no more is left as it is. */
    USUAL_ROWS = 30,
    INVERTED_DEPTH = 2, /* Or the callers of a few functions would take all rows. */
    IDLE_ROWS = 4
};

#define WRAPPER_LOSS_PERCENT 5

static bool has_long_recursion(const struct view *view)
{
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(thread, process->threads)
            if (recursion_takes_rows(thread, &view->metric, view->options->hide_below))
                return true;
    return false;
}

void folding_prepare(struct view *view, struct profile *profile, bool is_inverted)
{
    if (!view->folds)
        return;
    if (!view->options->threads &&
        (view->metric.kind == METRIC_WALL || view->metric.kind == METRIC_WAIT))
        view->idle_roots = symbols_find_idle(profile, is_inverted ? IDLE_PLACES : IDLE_ROOTS);
    if (!is_inverted && !view->options->rollups.count && has_long_recursion(view)) {
        struct error never; /* There is no pattern. */
        filter_apply(&(struct filter){.fold_recursion = true}, profile, &never);
        view->folded |= FOLDED_RECURSION;
    }
}

bool folding_is_idle(const struct view *view, const struct node *root)
{
    return view->idle_roots && view->idle_roots[root->symbol];
}

static uint64_t *weigh_nodes(const struct view *view, const struct thread *tree,
                             const uint64_t *totals)
{
    uint64_t *weights = allocate(tree->nodes.count, sizeof *weights);
    for (uint32_t i = tree->nodes.count; i-- > 0;) {
        const struct node *node = &tree->nodes.items[i];
        uint64_t own = view_weight(view, node, totals[i]);
        weights[i] = own > weights[i] ? own : weights[i];
        if (weights[i] > totals[i] && node->parent != NO_NODE && weights[i] > weights[node->parent])
            weights[node->parent] = weights[i];
    }
    return weights;
}

static bool is_busy_root(const struct view *view, const struct node *root)
{
    return !folding_is_idle(view, root);
}

/* Each gets one row, which leads to where it waited. */
static void add_idle_rows(const struct view *view, const struct thread *tree,
                          struct outline_rule rule, struct outline *outline)
{
    rule.takes_root = folding_is_idle;
    rule.depth = 1;
    rule.rows = IDLE_ROWS;
    rule.slack = UINT64_MAX;
    struct outline idle = outline_choose(view, tree, rule);
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        outline->roles[i] |= idle.roles[i];
    outline_free(&idle);
}

static void fold_further(struct view *view, const struct thread *tree, struct outline_rule rule,
                         struct tree_plan *plan)
{
    const struct report_options *options = view->options;
    bool limits_rows =
        options->limit == NO_LIMIT && options->hide_below == report_defaults().hide_below;
    rule.rows = limits_rows ? USUAL_ROWS : rule.rows;
    if (limits_rows && view->print_tree == view_inverted && options->depth == NO_LIMIT)
        rule.depth = INVERTED_DEPTH;
    rule.slack = rule.least;
    plan->is_folded = true;
    outline_free(&plan->outline);
    plan->outline = outline_choose(view, tree, rule);
    plan->least_rest = rule.least;
    if (plan->outline.is_cut) {
        uint32_t last = plan->outline.rows.items[plan->outline.rows.count - 1];
        plan->least_rest = 2 * (rule.weights[last] < UINT64_MAX / 2 ? rule.weights[last] : 0);
        view->folded |= limits_rows ? FOLDED_ROWS : 0;
    }
    if (plan->outline.is_too_deep && rule.depth != options->depth)
        view->folded |= FOLDED_DEPTH;
    if (memchr(plan->outline.roles, ROLE_WRAPPER, tree->nodes.count))
        view->folded |= FOLDED_WRAPPERS;
}

struct tree_plan folding_plan(struct view *view, const struct thread *tree, const uint64_t *totals)
{
    const struct report_options *options = view->options;
    struct tree_plan plan = {0};
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        if (tree->nodes.items[i].parent == NO_NODE && !folding_is_idle(view, &tree->nodes.items[i]))
            plan.whole = add_saturating(plan.whole, totals[i]);
    uint64_t *weights = weigh_nodes(view, tree, totals);
    struct outline_rule rule = {.weights = weights,
                                .least = least_of_share(options->hide_below, plan.whole),
                                .rows = options->limit,
                                .depth = options->depth,
                                .loss = WRAPPER_LOSS_PERCENT,
                                .takes_root = is_busy_root};
    plan.outline = outline_choose(view, tree, rule);
    if (view->folds && (options->fold == FOLD_ALWAYS || plan.outline.rows.count > SHORT_TREE ||
                        view->folded & FOLDED_RECURSION))
        fold_further(view, tree, rule, &plan);
    if (view->idle_roots)
        add_idle_rows(view, tree, rule, &plan.outline);
    free(weights);
    return plan;
}

void folding_explain(const struct view *view)
{
    bool is_inverted = view->print_tree == view_inverted;
    const struct {
        enum folded flag;
        const char *words;
    } kinds[] = {
        {FOLDED_RECURSION, "recursion (into the outermost call)"},
        {FOLDED_WRAPPERS,
         is_inverted ? "sole callers (a < b has a's figures)" : "wrappers (a > b has b's figures)"},
        {FOLDED_SMALL, "small remainders"},
        {FOLDED_DEPTH, "further callers (--depth)"},
        {FOLDED_ROWS, "all but the largest paths (--limit)"},
    };
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!(view->folded & kinds[i].flag))
            continue;
        char *longer = format_text("%s%s%s", text ? text : "", text ? ", " : "", kinds[i].words);
        free(text);
        text = longer;
    }
    if (text)
        view_print(view, "Folded: %s. --fold never undoes this.", text);
    free(text);
}
