/* Which nodes a sampled instruction stands for, in a tree that also has instrumented functions. */
#include "report/read/live/samples.h"

#include "report/read/live/openmp.h"
#include "report/read/live/retired.h"

#include <stdlib.h>

enum {
    INLINE_DEPTH_LIMIT = 128,
    ANCESTORS_TRIED = 16
};

static const struct symbol *symbol_of(const struct reading *reading, uint32_t node)
{
    return &reading->profile->symbols.items[reading->thread->nodes.items[node].symbol];
}

struct function_search {
    const struct reading *reading;
    uint32_t parent;
    const struct symbol *wanted;
};

static bool is_wanted_function(const void *context, uint32_t node)
{
    const struct function_search *search = context;
    return search->reading->thread->nodes.items[node].parent == search->parent &&
           symbols_are_one_function(symbol_of(search->reading, node), search->wanted);
}

/*
 * One node serves a function's inlined and called copies. That may be its instrumented node: a
 * function runs for a moment outside its hooks, and a retired one all the time.
 */
static uint32_t child_for(struct reading *reading, uint32_t parent, uint32_t symbol)
{
    struct samples *samples = samples_of(reading);
    for (; samples->indexed_nodes < reading->thread->nodes.count; samples->indexed_nodes++) {
        const struct node *node = &reading->thread->nodes.items[samples->indexed_nodes];
        const struct symbol *child = symbol_of(reading, samples->indexed_nodes);
        bool is_code = child->kind == SYMBOL_FUNCTION || child->kind == SYMBOL_SAMPLED;
        if (is_code && node->tag_type == DATUM_NONE)
            index_add(&samples->functions, hash_mix(node->parent, child->name),
                      samples->indexed_nodes);
    }
    struct function_search search = {reading, parent, &reading->profile->symbols.items[symbol]};
    uint32_t found = index_find(&samples->functions, hash_mix(parent, search.wanted->name),
                                is_wanted_function, &search);
    return found != INDEX_NONE ? found
                               : thread_child(reading->thread, parent, symbol, (struct datum){0});
}

struct inline_chain {
    size_t count;
    struct source_place places[INLINE_DEPTH_LIMIT];
    uint32_t symbols[INLINE_DEPTH_LIMIT];
};

static void read_chain(struct reading *reading, const struct sampled_frame *frame,
                       struct inline_chain *chain)
{
    struct read_module module = reading_module(reading, frame->module_link);
    uint64_t address = frame->address - module.bias;
    chain->count = module.symbols ? symbol_module_frames(module.symbols, address, chain->places,
                                                         INLINE_DEPTH_LIMIT)
                                  : 0;
    if (!chain->count)
        chain->places[chain->count++] = (struct source_place){0};
    /* A function without a name is known by its start, so that all its samples meet. */
    for (size_t i = 0; i < chain->count; i++)
        chain->symbols[i] =
            reading_symbol(reading, &module, address - frame->into_function,
                           chain->places[i].name ? &chain->places[i] : NULL, SYMBOL_SAMPLED);
}

/* How many of the chain's functions there are up to the one that `symbol` is, or lies in; or 0. */
static size_t count_up_to(const struct reading *reading, const struct inline_chain *chain,
                          const struct symbol *symbol)
{
    for (size_t count = chain->count; count > 0; count--) {
        const struct symbol *link = &reading->profile->symbols.items[chain->symbols[count - 1]];
        if (symbol->kind == SYMBOL_FUNCTION && symbols_are_one_function(link, symbol))
            return count;
        if (symbol->kind == SYMBOL_SPAN && link->file != NO_TEXT && link->line <= symbol->line &&
            symbol->line <= chain->places[count - 1].at_line &&
            strcmp(basename(profile_text(reading->profile, link->file)),
                   basename(profile_text(reading->profile, symbol->file))) == 0)
            return count;
    }
    return 0;
}

/*
 * How many of the outermost frame's functions are in the tree already, as `*around` or above it.
 * If the instruction lies outside the function of `*around`, that moves up to the one it lies in.
 */
static size_t count_in_tree(const struct reading *reading, const struct inline_chain *chain,
                            uint32_t *around)
{
    uint32_t node = *around;
    if (node == NO_NODE || symbol_of(reading, node)->kind == SYMBOL_MARKER ||
        symbol_of(reading, node)->kind == SYMBOL_REGION)
        return 0;
    bool is_function = true; /* So far. A span keeps the time that was measured in it. */
    for (int tried = 0; node != NO_NODE && tried < ANCESTORS_TRIED; tried++) {
        size_t count = count_up_to(reading, chain, symbol_of(reading, node));
        is_function &= symbol_of(reading, node)->kind == SYMBOL_FUNCTION;
        if (count && is_function && reading->retired)
            *around = node;
        if (count)
            return count;
        node = reading->thread->nodes.items[node].parent;
    }
    /* Without names, it is still the frame that the function's hook was called from. */
    return symbol_of(reading, *around)->kind == SYMBOL_FUNCTION && !chain->places[0].name;
}

static bool starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The stubs through which hooks are called, and the functions of treeprof.h, get no nodes. */
static bool is_profilers_own(const struct source_place *place)
{
    return starts_with(place->name, "__cyg_profile_func_") ||
           (starts_with(place->name, "treeprof_") &&
            (!place->file || strcmp(basename(place->file), "treeprof.h") == 0));
}

/* gcc may split a function, inline its first part, and call the rest. */
static bool is_part_of(const struct reading *reading, const struct hooked_function *function,
                       uint32_t caller)
{
    return function->flags & NODE_CALLS_INEXACT && caller != NO_NODE &&
           reading->thread->nodes.items[caller].symbol == function->symbol;
}

/* A library's own frames would only repeat the node's name. */
static bool is_leaf(struct reading *reading, uint32_t node)
{
    const struct symbol *symbol = symbol_of(reading, node);
    return symbol->kind == SYMBOL_WRAPPED ||
           (symbol->kind == SYMBOL_MARKER &&
            strcmp(profile_text(reading->profile, symbol->name), OPENMP_IDLE_NAME) == 0);
}

void samples_place_frame(struct reading *reading, uint32_t parent,
                         const struct sampled_frame *frame, struct sample_site *site)
{
    struct inline_chain chain;
    site->node = parent;
    if (parent != NO_NODE && is_leaf(reading, parent))
        return;
    read_chain(reading, frame, &chain);
    for (size_t i = parent == NO_NODE; i < chain.count; i++)
        if (is_profilers_own(&chain.places[i]))
            chain.count = i;
    if (!chain.count)
        return;
    size_t first = frame->is_outermost ? count_in_tree(reading, &chain, &site->node) : 0;
    site->caller = frame->is_outermost ? site->node : site->caller;
    for (size_t i = first; i < chain.count; i++) {
        if (openmp_folds(reading, site->node, chain.symbols[i]))
            continue;
        /* A function with hooks goes where they would have put it: below the nearest other one. */
        const struct hooked_function *hooked =
            retired_find_hooked(reading, chain.symbols[i], i > 0);
        if (hooked && (i > 0 || !is_part_of(reading, hooked, site->caller)))
            site->caller =
                thread_child(reading->thread, site->caller, hooked->symbol, (struct datum){0});
        site->node = hooked ? site->caller : child_for(reading, site->node, chain.symbols[i]);
    }
    site->file = profile_intern(reading->profile, chain.places[chain.count - 1].at_file);
    site->line = chain.places[chain.count - 1].at_line;
}

/* How many of the chain's functions lie around the one whose entry hook is called there. */
static size_t count_to_callee(struct reading *reading, const struct inline_chain *chain,
                              const struct live_node *call_site)
{
    struct live_node callee = {.key = live_key_address(call_site->tag),
                               .module = call_site->module};
    uint32_t symbol = reading_node_symbol(reading, &callee);
    size_t count = count_up_to(reading, chain, &reading->profile->symbols.items[symbol]);
    return count ? count - 1 : chain->count;
}

uint32_t samples_place_call_site(struct reading *reading, uint32_t parent,
                                 const struct live_node *node)
{
    struct sampled_frame frame = {node->module, live_key_address(node->key), 0,
                                  live_key_tag_type(node->key) == LIVE_CALL_IN_PARENT};
    struct inline_chain chain;
    read_chain(reading, &frame, &chain);
    if (!chain.places[chain.count - 1].at_file) /* No debug data tells what is inlined there. */
        return thread_child(reading->thread, parent, reading_marker(reading, LIVE_MARKER_RETIRED),
                            (struct datum){0});
    uint32_t around = parent;
    size_t first = frame.is_outermost ? count_in_tree(reading, &chain, &around) : 0;
    size_t end = node->tag ? count_to_callee(reading, &chain, node) : chain.count;
    for (size_t i = first; i < end; i++) {
        const struct hooked_function *hooked =
            retired_find_hooked(reading, chain.symbols[i], i > 0);
        if (hooked && hooked->is_retired && !openmp_folds(reading, parent, hooked->symbol) &&
            (i > 0 || !is_part_of(reading, hooked, parent)))
            parent = thread_child(reading->thread, parent, hooked->symbol, (struct datum){0});
    }
    return parent;
}
