#include "report/output/text/outline.h"

#include "report/model/children.h"

#include <math.h>
#include <stdlib.h>

enum {
    WRAPPER_PARTS = 10, /* A chain loses under a tenth of what enters it. */
    FEW_REPEATS = 5,
    LONGEST_CYCLE = 64
};

struct choice {
    const struct view *view;
    const struct thread *tree;
    struct outline_rule rule;
    uint32_t *heaviest; /* Each node's heaviest child; 0, which is a root, for none. */
    uint32_t *depths;   /* Of rows, from 1. */
    struct outline outline;
};

static uint32_t *find_heaviest(const struct thread *tree, const uint64_t *weights)
{
    uint32_t *heaviest = allocate(tree->nodes.count, sizeof *heaviest);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t parent = tree->nodes.items[i].parent;
        if (parent != NO_NODE && (!heaviest[parent] || weights[i] > weights[heaviest[parent]]))
            heaviest[parent] = i;
    }
    return heaviest;
}

/* What the program itself named or noted keeps its row. */
static bool may_wrap(const struct choice *choice, uint32_t index)
{
    const struct node *node = &choice->tree->nodes.items[index];
    for (uint32_t link = node->amounts; link; link = choice->tree->amounts.items[link - 1].next)
        if (choice->tree->amounts.items[link - 1].kind == AMOUNT_COUNTER)
            return false;
    return choice->view->profile->symbols.items[node->symbol].kind != SYMBOL_SPAN &&
           !node->records && !node->tag_type &&
           !(choice->rule.roots_are_rows && node->parent == NO_NODE);
}

/* Returns the node at the end of the chain. */
static uint32_t follow_wrappers(struct choice *choice, uint32_t head)
{
    const uint64_t *weights = choice->rule.weights;
    uint32_t at = head;
    for (uint32_t child; choice->heaviest && (child = choice->heaviest[at]); at = child) {
        uint64_t lost = weights[head] - weights[child];
        if (lost >= choice->rule.slack || lost > weights[head] / WRAPPER_PARTS ||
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
    if (outline->roles[node] != ROLE_NONE || !has_place || !view_within(above, choice->rule.depth))
        return;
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
                            .heaviest = rule.slack ? find_heaviest(tree, rule.weights) : NULL,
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
    free(choice.heaviest);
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

char *outline_label(const struct view *view, const struct outline *outline,
                    const struct thread *tree, uint32_t row, const char *separator)
{
    enum {
        MOST_NAMES = 12
    };
    uint32_t head = outline_head(outline, tree, row);
    char *label = node_label(view->profile, &tree->nodes.items[row], view->name_style);
    for (uint32_t at = row, names = 1; at != head; names++) {
        at = tree->nodes.items[at].parent;
        if (at != head && names > MOST_NAMES)
            continue;
        char *name = at != head && names == MOST_NAMES
                         ? copy_text("...")
                         : node_label(view->profile, &tree->nodes.items[at], view->name_style);
        char *longer = format_text("%s%s%s", name, separator, label);
        free(name);
        free(label);
        label = longer;
    }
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
