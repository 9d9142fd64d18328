#include "report/output/text/outline.h"

#include "report/model/children.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_NAMES = 20,
    FEW_REPEATS = 5,
    LONGEST_CYCLE = 64
};

struct choice {
    const struct view *view;
    const struct thread *tree;
    struct outline_rule rule;
    uint32_t
        *passes_to;   /* The one child of each node that matters; 0, which is a root, for none. */
    uint32_t *depths; /* Of rows, from 1. */
    struct outline outline;
};

static uint32_t *find_only_children(const struct thread *tree, struct outline_rule rule)
{
    uint32_t count = tree->nodes.count;
    uint32_t *only = allocate(count, sizeof *only);
    uint64_t *below = allocate(count, sizeof *below); /* The sum of the children. */
    bool *forks = allocate(count, sizeof *forks);
    for (uint32_t i = count; i-- > 0;) {
        if (forks[i] || less_or_zero(rule.weights[i], below[i]) >= rule.slack)
            only[i] = 0;
        uint32_t parent = tree->nodes.items[i].parent;
        if (parent == NO_NODE)
            continue;
        below[parent] = add_saturating(below[parent], rule.weights[i]);
        uint32_t rival = only[parent];
        forks[parent] |=
            rival && rule.weights[rival] >= rule.slack && rule.weights[i] >= rule.slack;
        if (!rival || rule.weights[i] > rule.weights[rival])
            only[parent] = i;
    }
    free(below);
    free(forks);
    return only;
}

/* What the program itself named or noted keeps its row. */
static bool may_wrap(const struct choice *choice, uint32_t index)
{
    const struct node *node = &choice->tree->nodes.items[index];
    for (uint32_t link = node->amounts; link; link = choice->tree->amounts.items[link - 1].next)
        if (choice->tree->amounts.items[link - 1].kind == AMOUNT_COUNTER)
            return false;
    return choice->view->profile->symbols.items[node->symbol].kind != SYMBOL_SPAN &&
           !node->records && !node->tag_type;
}

/* Returns the node at the end of the chain. */
static uint32_t follow_wrappers(struct choice *choice, uint32_t head)
{
    const uint64_t *weights = choice->rule.weights;
    uint32_t at = head;
    for (uint32_t child; choice->passes_to && (child = choice->passes_to[at]); at = child) {
        uint64_t lost = weights[head] - weights[child];
        if ((double)lost > (double)weights[head] * choice->rule.loss / 100 ||
            weights[child] < choice->rule.least || !may_wrap(choice, at))
            break;
        choice->outline.roles[at] = ROLE_WRAPPER;
    }
    return at;
}

static void consider(struct choice *choice, uint32_t node)
{
    struct outline *outline = &choice->outline;
    uint32_t parent = choice->tree->nodes.items[node].parent;
    uint32_t above = parent == NO_NODE ? 0 : choice->depths[parent];
    bool has_place =
        parent != NO_NODE
            ? above > 0
            : !choice->rule.takes_root ||
                  choice->rule.takes_root(choice->view, &choice->tree->nodes.items[node]);
    if (outline->roles[node] != ROLE_NONE || !has_place)
        return;
    if (!view_within(above, choice->rule.depth)) {
        outline->is_too_deep = true;
        return;
    }
    if (!view_within(outline->rows.count, choice->rule.rows)) {
        outline->is_cut = true;
        return;
    }
    uint32_t row = follow_wrappers(choice, node);
    outline->roles[row] = ROLE_ROW;
    choice->depths[row] = above + 1;
    *ARRAY_ADD(outline->rows) = row;
}

struct outline outline_choose(const struct view *view, const struct thread *tree,
                              struct outline_rule rule)
{
    struct choice choice = {.view = view,
                            .tree = tree,
                            .rule = rule,
                            .passes_to = rule.slack ? find_only_children(tree, rule) : NULL,
                            .depths = allocate(tree->nodes.count, sizeof(uint32_t)),
                            .outline.roles = allocate(tree->nodes.count, 1)};
    ARRAY(uint32_t) heavy = {0};
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        if (rule.weights[i] >= rule.least)
            *ARRAY_ADD(heavy) = i;
    if (rule.rows && rule.rows != NO_LIMIT) /* Either way, a parent comes before its children. */
        sort_by_value(heavy.items, heavy.count, rule.weights);
    ARRAY_EACH(node, heavy)
        consider(&choice, *node);
    free(heavy.items);
    free(choice.passes_to);
    free(choice.depths);
    return choice.outline;
}

void outline_free(struct outline *outline)
{
    free(outline->roles);
    free(outline->rows.items);
    *outline = (struct outline){0};
}

uint32_t outline_head(const struct outline *outline, const struct thread *tree, uint32_t row)
{
    for (uint32_t parent; (parent = tree->nodes.items[row].parent) != NO_NODE &&
                          outline->roles[parent] == ROLE_WRAPPER;)
        row = parent;
    return row;
}

/* Of a long chain, the names next to the function that its row is about are kept. */
char *outline_label(const struct view *view, const struct outline *outline,
                    const struct thread *tree, uint32_t row, bool is_inverted)
{
    uint32_t head = outline_head(outline, tree, row);
    ARRAY(uint32_t) chain = {0}; /* From the row up. */
    for (*ARRAY_ADD(chain) = row; row != head; *ARRAY_ADD(chain) = row)
        row = tree->nodes.items[row].parent;
    const char *separator = is_inverted ? " < " : " > ";
    char *label = NULL;
    for (uint32_t i = chain.count; i-- > 0;) {
        bool is_kept = is_inverted ? chain.count - i <= MOST_NAMES : !label || i < MOST_NAMES;
        if (!is_kept && (is_inverted ? i > 0 : i > MOST_NAMES))
            continue;
        char *name = is_kept ? node_label(view->profile, &tree->nodes.items[chain.items[i]],
                                          view->name_style)
                             : copy_text("...");
        char *longer = format_text("%s%s%s", label ? label : "", label ? separator : "", name);
        free(name);
        free(label);
        label = longer;
    }
    free(chain.items);
    return label;
}

uint64_t least_of_share(double percent, uint64_t whole)
{
    double least = ceil(percent * (double)whole / 100);
    if (least >= (double)UINT64_MAX)
        return UINT64_MAX;
    return percent > 0 && least < 1 ? 1 : (uint64_t)least;
}

static bool is_repeat(const struct thread *tree, const struct node *node)
{
    uint32_t at = node->parent;
    for (int steps = 0; at != NO_NODE && steps < LONGEST_CYCLE; steps++) {
        const struct node *caller = &tree->nodes.items[at];
        if (caller->symbol == node->symbol && caller->tag_bits == node->tag_bits)
            return true;
        at = caller->parent;
    }
    return false;
}

bool recursion_takes_rows(const struct thread *tree, const struct metric *metric, double percent)
{
    uint64_t *totals = metric_totals(metric, tree);
    uint64_t least = least_of_share(percent, metric_sum(metric, tree));
    uint32_t repeats = 0;
    for (uint32_t i = 0; i < tree->nodes.count && repeats <= FEW_REPEATS; i++)
        repeats += totals[i] >= least && is_repeat(tree, &tree->nodes.items[i]);
    free(totals);
    return repeats > FEW_REPEATS;
}
