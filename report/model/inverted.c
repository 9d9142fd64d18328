/* Level by level, and only along heavy paths: all callers of all nodes would be far too many. */
#include "report/model/inverted.h"

#include "report/model/children.h"

#include <stdlib.h>

/* A node whose figures are on their way up, and the caller that they have reached. */
struct climber {
    uint32_t node, at;
};

/* The climbers of one node of the inverted tree. */
struct party {
    uint32_t start, count, depth;
};

struct climb {
    const struct profile *profile;
    const struct thread *from;
    struct inversion how;
    struct thread tree;
    ARRAY(struct party) parties;
    ARRAY(uint64_t) weights;
    struct climber *climbers, *sorted;
    uint32_t *outermost; /* For each node, the highest of its function on its path. Or NULL. */
    uint32_t *latest;    /* For each symbol, its latest node in `tree`, plus one. */
};

struct open_calls {
    const struct thread *tree;
    uint32_t *of_symbol; /* Plus one. */
    uint32_t *outermost;
};

static bool enter_call(void *context, uint32_t node, uint32_t depth)
{
    struct open_calls *open = context;
    uint32_t *first = &open->of_symbol[open->tree->nodes.items[node].symbol];
    (void)depth;
    *first = *first ? *first : node + 1;
    open->outermost[node] = *first - 1;
    return true;
}

static void leave_call(void *context, uint32_t node)
{
    struct open_calls *open = context;
    if (open->outermost[node] == node)
        open->of_symbol[open->tree->nodes.items[node].symbol] = 0;
}

static uint32_t *find_outermost(const struct profile *profile, const struct thread *tree)
{
    struct open_calls open = {tree, allocate(profile->symbols.count, sizeof(uint32_t)),
                              allocate(tree->nodes.count, sizeof(uint32_t))};
    struct children children = children_build(tree, NULL);
    children_walk(&children, &(struct tree_visitor){enter_call, leave_call, &open});
    children_free(&children);
    free(open.of_symbol);
    return open.outermost;
}

static void settle(struct climb *climb, uint32_t into, uint32_t node)
{
    const struct thread *from = climb->from;
    node_add_figures(&climb->tree.nodes.items[into], &from->nodes.items[node]);
    for (uint32_t link = from->nodes.items[node].amounts; link;) {
        const struct amount *amount = &from->amounts.items[link - 1];
        if (amount->kind == AMOUNT_METRIC || amount->kind == AMOUNT_COUNTER)
            thread_add_amount(&climb->tree, into, amount->kind, amount->key, amount->value);
        link = amount->next;
    }
}

/* Gives `parent` a child for each function at which its climbers stand, and sorts them by that. */
static void split(struct climb *climb, uint32_t parent, struct party party)
{
    const struct node *nodes = climb->from->nodes.items;
    struct climber *climbers = climb->climbers + party.start;
    uint32_t first = climb->parties.count;
    for (uint32_t i = 0; i < party.count; i++) {
        uint32_t symbol = nodes[climbers[i].at].symbol;
        if (climb->parties.count == first || climb->latest[symbol] <= first) {
            *ARRAY_ADD(climb->tree.nodes) =
                (struct node){.parent = parent, .symbol = symbol, .min_ns = NO_TIME};
            ARRAY_ADD(climb->parties)->depth = party.depth + 1;
            *ARRAY_ADD(climb->weights) = 0;
            climb->latest[symbol] = climb->tree.nodes.count;
        }
        uint32_t child = climb->latest[symbol] - 1;
        climb->parties.items[child].count++;
        climb->weights.items[child] =
            add_saturating(climb->weights.items[child], climb->how.weights[climbers[i].node]);
        climb->sorted[i] = climbers[i];
    }
    uint32_t end = party.start;
    for (uint32_t child = first; child < climb->parties.count; child++)
        climb->parties.items[child].start = end += climb->parties.items[child].count;
    for (uint32_t i = party.count; i-- > 0;) {
        uint32_t child = climb->latest[nodes[climb->sorted[i].at].symbol] - 1;
        climb->climbers[--climb->parties.items[child].start] = climb->sorted[i];
    }
}

static bool is_repeat(const struct thread *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.items;
    for (uint32_t at = nodes[node].parent; at != NO_NODE; at = nodes[at].parent)
        if (nodes[at].symbol == nodes[node].symbol)
            return true;
    return false;
}

/* Moves a node's climbers on to their callers. Those that don't go on leave their figures here. */
static void advance(struct climb *climb, uint32_t index, bool goes_on)
{
    struct party party = climb->parties.items[index];
    bool skips_recursion = goes_on && is_repeat(&climb->tree, index);
    if (skips_recursion && !climb->outermost)
        climb->outermost = find_outermost(climb->profile, climb->from);
    struct climber *climbers = climb->climbers + party.start;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < party.count; i++) {
        uint32_t at = skips_recursion ? climb->outermost[climbers[i].at] : climbers[i].at;
        uint32_t caller = goes_on ? climb->from->nodes.items[at].parent : NO_NODE;
        if (caller == NO_NODE)
            settle(climb, index, climbers[i].node);
        else
            climbers[kept++] = (struct climber){climbers[i].node, caller};
    }
    party.count = kept;
    split(climb, index, party);
}

struct inverted tree_invert(const struct profile *profile, const struct thread *tree,
                            struct inversion how)
{
    uint32_t count = tree->nodes.count;
    struct climb climb = {.profile = profile,
                          .from = tree,
                          .how = how,
                          .latest = allocate(profile->symbols.count, sizeof(uint32_t))};
    climb.climbers = allocate(count, sizeof *climb.climbers);
    climb.sorted = allocate(count, sizeof *climb.sorted);
    for (uint32_t i = 0; i < count; i++)
        climb.climbers[i] = (struct climber){i, i};
    split(&climb, NO_NODE, (struct party){.count = count});
    bool is_cut = false;
    for (uint32_t i = 0; i < climb.parties.count; i++) {
        bool is_wanted = climb.weights.items[i] >= how.least &&
                         (!how.depth || climb.parties.items[i].depth < how.depth);
        is_cut |= is_wanted && climb.parties.count >= MOST_INVERTED_NODES;
        advance(&climb, i, is_wanted && !is_cut);
    }
    free(climb.parties.items);
    free(climb.climbers);
    free(climb.sorted);
    free(climb.outermost);
    free(climb.latest);
    return (struct inverted){climb.tree, climb.weights.items, is_cut};
}

void inverted_free(struct inverted *inverted)
{
    thread_free(&inverted->tree);
    free(inverted->weights);
    *inverted = (struct inverted){0};
}
