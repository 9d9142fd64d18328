#include "report/read/live/retired.h"

#include <stdlib.h>

struct retired {
    ARRAY(struct hooked_function) functions;
    struct index by_name;
    ARRAY(text_id) inlining_modules; /* Those with hooks in their inlined code. */
};

bool symbols_are_one_function(const struct symbol *a, const struct symbol *b)
{
    if (a->name != b->name)
        return false;
    if (a->file != NO_TEXT && b->file != NO_TEXT)
        return a->file == b->file && a->line == b->line;
    return a->module != b->module || !a->address || !b->address || a->address == b->address;
}

struct search {
    const struct reading *reading;
    const struct symbol *wanted;
    bool by_address; /* Tells a function's clones apart. */
};

static bool is_wanted(const void *context, uint32_t item)
{
    const struct search *search = context;
    uint32_t symbol = search->reading->retired->functions.items[item].symbol;
    const struct symbol *known = &search->reading->profile->symbols.items[symbol];
    return known->module == search->wanted->module &&
           symbols_are_one_function(known, search->wanted) &&
           (!search->by_address || known->address == search->wanted->address);
}

static struct hooked_function *find(const struct reading *reading, uint32_t symbol, bool by_address)
{
    struct search search = {reading, &reading->profile->symbols.items[symbol], by_address};
    uint32_t item = index_find(&reading->retired->by_name, hash_mix(0, search.wanted->name),
                               is_wanted, &search);
    return item == INDEX_NONE ? NULL : &reading->retired->functions.items[item];
}

static bool has_inlined_hooks(const struct reading *reading, uint32_t symbol)
{
    ARRAY_EACH(module, reading->retired->inlining_modules)
        if (*module == reading->profile->symbols.items[symbol].module)
            return true;
    return false;
}

static void add_function(struct reading *reading, const struct live_node *node)
{
    struct retired *retired = reading->retired;
    uint32_t symbol = reading_node_symbol(reading, node);
    struct hooked_function *function = find(reading, symbol, true);
    if (!function) {
        index_add(&retired->by_name, hash_mix(0, reading->profile->symbols.items[symbol].name),
                  retired->functions.count);
        function = ARRAY_ADD(retired->functions);
        function->symbol = symbol;
    }
    if (!(node->flags & (LIVE_NODE_RETIRED | LIVE_NODE_COUNTED)))
        return;
    /* Even with no sample, its time is an estimate: the hooks timed only its first calls. */
    function->is_retired = true;
    function->flags |= NODE_ESTIMATED;
    function->flags |= node->flags & LIVE_NODE_RETIRED ? NODE_CALLS_INEXACT : NODE_CALLS_ELSEWHERE;
    if (node->flags & LIVE_NODE_RETIRED && !has_inlined_hooks(reading, symbol))
        *ARRAY_ADD(retired->inlining_modules) = reading->profile->symbols.items[symbol].module;
}

void retired_gather(struct reading *reading)
{
    if (reading->live.mode != MODE_ADAPTIVE || reading->live.sample != SAMPLE_NONE)
        return;
    reading->retired = allocate(1, sizeof *reading->retired);
    struct live_tree tree;
    struct live_node node;
    for (uint64_t link = reading->first_tree;
         link && reading_record(reading, LIVE_TREES, link, &tree, sizeof tree); link = tree.next)
        for (uint64_t at = tree.root;
             at && reading_record(reading, LIVE_NODES, at, &node, sizeof node); at = node.next)
            if (live_key_kind(node.key) == LIVE_NODE_FUNCTION)
                add_function(reading, &node);
    reading_renew_budget(reading);
}

const struct hooked_function *retired_find_hooked(const struct reading *reading, uint32_t symbol,
                                                  bool is_inlined)
{
    if (!reading->retired || (is_inlined && !has_inlined_hooks(reading, symbol)))
        return NULL;
    const struct hooked_function *function = find(reading, symbol, true);
    return function ? function : find(reading, symbol, false);
}

/* A call below a gap is missing from the path that it really had. */
static void flag_below_gaps(const struct thread *thread, uint32_t gap_symbol, uint32_t *flags)
{
    bool *is_below = allocate(thread->nodes.count, sizeof *is_below);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        is_below[i] =
            node->parent != NO_NODE &&
            (is_below[node->parent] || thread->nodes.items[node->parent].symbol == gap_symbol);
        if (is_below[i] && node->calls)
            flags[node->symbol] |= NODE_CALLS_ELSEWHERE;
    }
    free(is_below);
}

void retired_finish(struct reading *reading)
{
    struct retired *retired = reading->retired;
    if (!retired)
        return;
    uint32_t gap_symbol = reading_marker(reading, LIVE_MARKER_RETIRED);
    uint32_t *flags = allocate(reading->profile->symbols.count, sizeof *flags);
    ARRAY_EACH(function, retired->functions)
        flags[function->symbol] = function->flags;
    ARRAY_EACH(thread, reading->process->threads)
        flag_below_gaps(thread, gap_symbol, flags);
    ARRAY_EACH(thread, reading->process->threads)
        ARRAY_EACH(node, thread->nodes)
            node->flags |= flags[node->symbol];
    free(flags);
    free(retired->functions.items);
    free(retired->inlining_modules.items);
    index_free(&retired->by_name);
    free(retired);
    reading->retired = NULL;
}
