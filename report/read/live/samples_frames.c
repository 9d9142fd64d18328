/* Which nodes a sampled instruction stands for, in a tree that also has instrumented functions. */
#include "report/read/live/samples.h"

#include <stdlib.h>

enum {
    INLINE_DEPTH_LIMIT = 128,
    ANCESTORS_TRIED = 16
};

/* A function's inlined copies, and its PLT stub in another module, have its name and place. */
static bool same_function(const struct symbol *a, const struct symbol *b)
{
    if (a->name != b->name)
        return false;
    if (a->file != NO_TEXT && b->file != NO_TEXT)
        return a->file == b->file && a->line == b->line;
    return a->module != b->module || !a->address || !b->address || a->address == b->address;
}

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
           same_function(symbol_of(search->reading, node), search->wanted);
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
        const struct symbol *known = symbol_of(reading, samples->indexed_nodes);
        bool is_code = known->kind == SYMBOL_FUNCTION || known->kind == SYMBOL_SAMPLED;
        if (is_code && node->tag_type == DATUM_NONE)
            index_add(&samples->functions, hash_mix(node->parent, known->name),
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

/* How many of the chain's functions there are up to the one that `known` is, or lies in; or 0. */
static size_t count_up_to(const struct reading *reading, const struct inline_chain *chain,
                          const struct symbol *known)
{
    for (size_t count = chain->count; count > 0; count--) {
        const struct symbol *link = &reading->profile->symbols.items[chain->symbols[count - 1]];
        if (known->kind == SYMBOL_FUNCTION && same_function(link, known))
            return count;
        if (known->kind == SYMBOL_SPAN && link->file != NO_TEXT && link->line <= known->line &&
            known->line <= chain->places[count - 1].at_line &&
            strcmp(basename(profile_text(reading->profile, link->file)),
                   basename(profile_text(reading->profile, known->file))) == 0)
            return count;
    }
    return 0;
}

/* How many of the outermost frame's functions are in the tree already, as `node` or above it. */
static size_t count_in_tree(const struct reading *reading, const struct inline_chain *chain,
                            uint32_t node)
{
    if (node == NO_NODE || symbol_of(reading, node)->kind == SYMBOL_MARKER)
        return 0;
    bool is_function = symbol_of(reading, node)->kind == SYMBOL_FUNCTION;
    for (int tried = 0; node != NO_NODE && tried < ANCESTORS_TRIED; tried++) {
        size_t count = count_up_to(reading, chain, symbol_of(reading, node));
        if (count)
            return count;
        node = reading->thread->nodes.items[node].parent;
    }
    /* Without names, it is still the frame that the function's hook was called from. */
    return is_function && !chain->places[0].name;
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

void samples_place_frame(struct reading *reading, uint32_t parent,
                         const struct sampled_frame *frame, struct sample_site *site)
{
    struct inline_chain chain;
    site->node = parent;
    if (parent != NO_NODE && symbol_of(reading, parent)->kind == SYMBOL_WRAPPED)
        return; /* It is a leaf: the library's own frames would only repeat its name. */
    read_chain(reading, frame, &chain);
    for (size_t i = parent == NO_NODE; i < chain.count; i++)
        if (is_profilers_own(&chain.places[i]))
            chain.count = i;
    if (!chain.count)
        return;
    size_t first = frame->is_outermost ? count_in_tree(reading, &chain, parent) : 0;
    for (size_t i = first; i < chain.count; i++)
        site->node = child_for(reading, site->node, chain.symbols[i]);
    site->file = profile_intern(reading->profile, chain.places[chain.count - 1].at_file);
    site->line = chain.places[chain.count - 1].at_line;
}

struct retired_search {
    const struct profile *profile;
    const struct symbol *wanted;
};

static bool is_wanted_symbol(const void *context, uint32_t symbol)
{
    const struct retired_search *search = context;
    return same_function(&search->profile->symbols.items[symbol], search->wanted);
}

static uint32_t find_retired(const struct index *retired, const struct profile *profile,
                             uint32_t symbol)
{
    struct retired_search search = {profile, &profile->symbols.items[symbol]};
    return index_find(retired, hash_mix(0, search.wanted->name), is_wanted_symbol, &search);
}

static struct index index_retired(const struct profile *profile, struct process *process)
{
    struct index retired = {0};
    ARRAY_EACH(thread, process->threads) {
        ARRAY_EACH(node, thread->nodes) {
            const struct symbol *symbol = &profile->symbols.items[node->symbol];
            if (symbol->kind == SYMBOL_FUNCTION && node->flags & NODE_CALLS_INEXACT &&
                find_retired(&retired, profile, node->symbol) == INDEX_NONE)
                index_add(&retired, hash_mix(0, symbol->name), node->symbol);
        }
    }
    return retired;
}

struct sibling_search {
    const struct node *nodes;
    uint32_t parent, symbol;
};

static bool is_wanted_sibling(const void *context, uint32_t item)
{
    const struct sibling_search *search = context;
    return search->nodes[item].parent == search->parent &&
           search->nodes[item].symbol == search->symbol;
}

static void adopt_in_thread(const struct profile *profile, const struct index *retired,
                            struct thread *thread)
{
    struct node *nodes = thread->nodes.items;
    struct index taken = {0};
    for (uint32_t i = 0; i < thread->nodes.count; i++)
        if (nodes[i].flags & NODE_CALLS_INEXACT)
            index_add(&taken, hash_mix(nodes[i].parent, nodes[i].symbol), i);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        if (profile->symbols.items[nodes[i].symbol].kind != SYMBOL_SAMPLED)
            continue;
        struct sibling_search search = {nodes, nodes[i].parent,
                                        find_retired(retired, profile, nodes[i].symbol)};
        uint64_t hash = hash_mix(search.parent, search.symbol);
        if (search.symbol == INDEX_NONE ||
            index_find(&taken, hash, is_wanted_sibling, &search) != INDEX_NONE)
            continue;
        nodes[i].symbol = search.symbol;
        nodes[i].flags |= NODE_CALLS_INEXACT;
        index_add(&taken, hash, i);
    }
    index_free(&taken);
}

/* A function that was retired before this path first called it has no node of its own here. */
void samples_adopt_retired(struct profile *profile, struct process *process)
{
    struct index retired = index_retired(profile, process);
    if (retired.count) {
        ARRAY_EACH(thread, process->threads)
            adopt_in_thread(profile, &retired, thread);
    }
    index_free(&retired);
}
