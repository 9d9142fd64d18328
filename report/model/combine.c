#include "report/model/combine.h"

#include "base/text.h"
#include "report/model/names.h"
#include "report/model/namesakes.h"

#include <stdlib.h>

struct symbol_search {
    const struct profile *profile;
    const uint32_t *namesakes; /* NULL until they are known. */
    uint32_t wanted;
};

static uint32_t plain_kind(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_SAMPLED ? SYMBOL_FUNCTION : symbol->kind;
}

/* Without a file, only the address tells two static functions of one name apart. */
static uint64_t place_of(const struct symbol *symbol)
{
    if (symbol->file == NO_TEXT)
        return symbol->address;
    return symbol->kind == SYMBOL_SPAN ? symbol->line : 0;
}

static const char *module_base(const struct profile *profile, const struct symbol *symbol)
{
    return path_base(profile_text(profile, symbol->module));
}

static bool is_deleting(const struct profile *profile, const struct symbol *symbol)
{
    return is_deleting_destructor(profile_text(profile, symbol->name),
                                  profile_text(profile, symbol->mangled));
}

static bool same_by_name(const void *context, uint32_t item)
{
    const struct symbol_search *search = context;
    const struct profile *profile = search->profile;
    const struct symbol *a = &profile->symbols.items[item];
    const struct symbol *b = &profile->symbols.items[search->wanted];
    return a->name == b->name && a->file == b->file && plain_kind(a) == plain_kind(b) &&
           place_of(a) == place_of(b) && is_deleting(profile, a) == is_deleting(profile, b) &&
           (!search->namesakes || search->namesakes[item] == search->namesakes[search->wanted]) &&
           strcmp(module_base(profile, a), module_base(profile, b)) == 0;
}

static uint32_t first_by_name(struct index *index, struct symbol_search search)
{
    const struct symbol *symbol = &search.profile->symbols.items[search.wanted];
    const char *module = module_base(search.profile, symbol);
    uint64_t hash = hash_mix(hash_bytes(module, strlen(module)), place_of(symbol));
    hash = hash_mix(hash, (uint64_t)symbol->name << 32 | symbol->file);
    hash = hash_mix(hash, search.namesakes ? search.namesakes[search.wanted] : 0);
    uint32_t found = index_find(index, hash, same_by_name, &search);
    if (found != INDEX_NONE)
        return found;
    index_add(index, hash, search.wanted);
    return search.wanted;
}

static void find_firsts(const struct profile *profile, const uint32_t *namesakes, uint32_t *first)
{
    struct index index = {0};
    /* Sampled symbols go last, so that an instrumented function stands for both. */
    for (int sampled = 0; sampled <= 1; sampled++)
        for (uint32_t i = 0; i < profile->symbols.count; i++)
            if ((profile->symbols.items[i].kind == SYMBOL_SAMPLED) == sampled)
                first[i] = first_by_name(&index, (struct symbol_search){profile, namesakes, i});
    index_free(&index);
}

uint32_t *symbols_by_name(const struct profile *profile)
{
    uint32_t *first = allocate(profile->symbols.count, sizeof *first);
    find_firsts(profile, NULL, first);
    uint32_t *namesakes = namesakes_number(profile, first);
    find_firsts(profile, namesakes, first);
    free(namesakes);
    return first;
}

void tree_add_node(struct thread *tree, uint32_t into, const struct thread *from, uint32_t node)
{
    const struct node *source = &from->nodes.items[node];
    node_add_figures(&tree->nodes.items[into], source);
    for (uint32_t link = source->amounts; link;) {
        const struct amount *amount = &from->amounts.items[link - 1];
        thread_add_amount(tree, into, amount->kind, amount->key, amount->value);
        link = amount->next;
    }
    for (uint32_t link = source->records; link;) {
        const struct record *record = &from->records.items[link - 1];
        thread_add_record(tree, into, record->key, record->value);
        link = record->next;
    }
}

void tree_add_details(struct thread *tree, const struct thread *from, const uint32_t *placed)
{
    ARRAY_EACH(line, from->lines) {
        struct line_cost moved = *line;
        moved.node = placed[line->node];
        if (moved.node != NO_NODE)
            *ARRAY_ADD(tree->lines) = moved;
    }
    ARRAY_EACH(lock, from->locks) {
        struct lock_use moved = *lock;
        moved.node = lock->node == NO_NODE ? NO_NODE : placed[lock->node];
        if (moved.node != NO_NODE || lock->node == NO_NODE)
            *ARRAY_ADD(tree->locks) = moved;
    }
}

static void add_identity(struct thread *tree, const struct thread *from)
{
    if (!from->merged) /* It carries only a timeline. */
        return;
    bool first = tree->merged == 0;
    tree->kind = first || tree->kind == from->kind ? from->kind : THREAD_KERNEL;
    tree->name = first || tree->name == from->name ? from->name : NO_TEXT;
    tree->tid = first ? from->tid : 0;
    tree->merged += from->merged;
}

static bool keeps_symbols(const struct thread *thread, const uint32_t *symbols)
{
    ARRAY_EACH(node, thread->nodes)
        if (symbols[node->symbol] != node->symbol)
            return false;
    return true;
}

/* The first thread needs no search for its nodes, if none of them can meet. */
static uint32_t place_node(struct thread *tree, struct node wanted, bool is_new)
{
    if (!is_new)
        return thread_child(tree, wanted.parent, wanted.symbol, node_tag(&wanted));
    *ARRAY_ADD(tree->nodes) = wanted;
    return tree->nodes.count - 1;
}

void tree_add_thread(struct thread *tree, const struct thread *from, const uint32_t *symbols,
                     uint32_t *placed)
{
    uint32_t *own = NULL;
    if (!placed)
        placed = own = allocate(from->nodes.count, sizeof *own);
    bool all_are_new = !tree->nodes.count && (!symbols || keeps_symbols(from, symbols));
    for (uint32_t i = 0; i < from->nodes.count; i++) {
        const struct node *node = &from->nodes.items[i];
        struct node wanted = {.parent = node->parent == NO_NODE ? NO_NODE : placed[node->parent],
                              .symbol = symbols ? symbols[node->symbol] : node->symbol,
                              .tag_bits = node->tag_bits,
                              .tag_type = node->tag_type,
                              .min_ns = NO_TIME};
        placed[i] = place_node(tree, wanted, all_are_new);
        tree_add_node(tree, placed[i], from, i);
    }
    tree_add_details(tree, from, placed);
    add_identity(tree, from);
    free(own);
}

struct thread tree_of_profile(const struct profile *profile)
{
    struct thread tree = {0};
    uint32_t *symbols = symbols_by_name(profile);
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            tree_add_thread(&tree, thread, symbols, NULL);
    free(symbols);
    thread_sum_totals(&tree);
    return tree;
}

/* Returns whether the tree's totals are out of date; a thread that is moved whole has its own. */
static bool take_thread(struct thread *tree, struct thread *from, const uint32_t *symbols)
{
    struct thread emptied = {
        .kind = from->kind, .tid = from->tid, .merged = from->merged, .name = from->name};
    bool moves = !tree->merged && !tree->nodes.count && !tree->locks.count && !from->events.items &&
                 keeps_symbols(from, symbols);
    if (moves) {
        *tree = *from;
    } else {
        tree_add_thread(tree, from, symbols, NULL);
        thread_free(from);
    }
    *from = emptied;
    return !moves;
}

struct thread tree_take_profile(struct profile *profile)
{
    struct thread tree = {0};
    uint32_t *symbols = symbols_by_name(profile);
    bool added = false;
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            added |= take_thread(&tree, thread, symbols);
    free(symbols);
    if (added)
        thread_sum_totals(&tree);
    return tree;
}

struct node profile_sum(const struct profile *profile, uint64_t *threads)
{
    struct node sum = {0};
    *threads = 0;
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            *threads += thread->kind == THREAD_KERNEL ? thread->merged : 0;
            ARRAY_EACH(node, thread->nodes)
                node_add_figures(&sum, node);
        }
    }
    return sum;
}
