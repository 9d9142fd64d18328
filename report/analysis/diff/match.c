#include "report/analysis/diff/match.h"

#include "base/text.h"
#include "report/model/names.h"
#include "report/model/namesakes.h"

#include <stdlib.h>

static text_id copy_over(struct profile *names, const struct profile *profile, text_id text)
{
    return profile_intern_bytes(names, profile_text(profile, text),
                                profile_text_length(profile, text));
}

/* Folders, modules, lines and addresses all change between builds. */
static struct symbol *portable_symbols(struct profile *names, const struct profile *profile)
{
    struct symbol *symbols = allocate(profile->symbols.count, sizeof *symbols);
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        const struct symbol *symbol = &profile->symbols.items[i];
        symbols[i].name = copy_over(names, profile, symbol->name);
        symbols[i].shown_name = copy_over(names, profile, symbol->shown_name);
        if (symbol->kind == SYMBOL_REGION) {
            char *name = region_name_without_line(profile_text(profile, symbol->name));
            symbols[i].name = symbols[i].shown_name = profile_intern(names, name);
            free(name);
        }
        if (is_deleting_destructor(profile_text(profile, symbol->name),
                                   profile_text(profile, symbol->mangled)))
            symbols[i].mangled = copy_over(names, profile, symbol->mangled);
        symbols[i].kind = symbol->kind == SYMBOL_SAMPLED ? SYMBOL_FUNCTION : symbol->kind;
        if (symbol->file != NO_TEXT && symbol_is_code(symbol))
            symbols[i].file = profile_intern(names, path_base(profile_text(profile, symbol->file)));
    }
    return symbols;
}

/* Marks the names that one side has in several files. */
static void find_shared_names(const struct symbol *symbols, uint32_t count, bool *shared,
                              uint32_t text_count)
{
    text_id *files = allocate(text_count, sizeof *files);
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        if (files[symbol->name] == NO_TEXT)
            files[symbol->name] = symbol->file;
        else if (symbol->file != NO_TEXT && symbol->file != files[symbol->name])
            shared[symbol->name] = true;
    }
    free(files);
}

static void separate_namesakes(struct profile *names, const struct profile *profile,
                               struct symbol *symbols, uint32_t *map)
{
    uint32_t *numbers = namesakes_number(profile, map);
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        symbols[i].namesake = numbers[i];
        if (numbers[i] > 0)
            map[i] = profile_intern_symbol(names, &symbols[i]);
    }
    free(numbers);
}

void match_symbols(struct profile *names, const struct profile sides[SIDES], uint32_t *maps[SIDES])
{
    struct symbol *symbols[SIDES];
    for (int side = 0; side < SIDES; side++)
        symbols[side] = portable_symbols(names, &sides[side]);
    uint32_t text_count = names->texts.count + 1;
    bool *shared = allocate(text_count, sizeof *shared);
    for (int side = 0; side < SIDES; side++)
        find_shared_names(symbols[side], sides[side].symbols.count, shared, text_count);

    for (int side = 0; side < SIDES; side++) {
        maps[side] = allocate(sides[side].symbols.count, sizeof *maps[side]);
        for (uint32_t i = 0; i < sides[side].symbols.count; i++) {
            struct symbol *symbol = &symbols[side][i];
            if (!shared[symbol->name])
                symbol->file = NO_TEXT;
            maps[side][i] = profile_intern_symbol(names, symbol);
        }
        separate_namesakes(names, &sides[side], symbols[side], maps[side]);
        free(symbols[side]);
    }
    free(shared);
}

static struct datum portable_tag(struct profile *names, const struct profile *profile,
                                 struct datum tag)
{
    if (tag.type == DATUM_STRING || tag.type == DATUM_BYTES)
        tag.bits = copy_over(names, profile, (text_id)tag.bits);
    else if (tag.type == DATUM_UNSIGNED && tag.bits <= INT64_MAX)
        tag.type = DATUM_SIGNED; /* A rebuild may change the variable's type. */
    return tag;
}

uint32_t *match_paths(struct diff *diff, const struct profile *profile, const struct thread *thread,
                      const uint32_t *map)
{
    uint32_t *placed = allocate(thread->nodes.count, sizeof *placed);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        uint32_t parent = node->parent == NO_NODE ? NO_NODE : placed[node->parent];
        /* A wrapped call's tag is its calling line, which an edit moves. */
        bool has_line = profile->symbols.items[node->symbol].kind == SYMBOL_WRAPPED;
        struct datum tag =
            has_line ? (struct datum){0} : portable_tag(&diff->names, profile, node_tag(node));
        placed[i] = thread_child(&diff->tree, parent, map[node->symbol], tag);
    }
    return placed;
}
