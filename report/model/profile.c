#include "report/model/model.h"

#include "report/model/names.h"

#include <stdlib.h>

void profile_free(struct profile *profile)
{
    ARRAY_EACH(text, profile->texts)
        free(text->bytes);
    ARRAY_EACH(process, profile->processes)
        process_free(process);
    free(profile->texts.items);
    free(profile->symbols.items);
    free(profile->processes.items);
    index_free(&profile->text_index);
    index_free(&profile->symbol_index);
    *profile = (struct profile){0};
}

struct search {
    const struct profile *profile;
    const void *wanted;
    size_t length;
};

static bool text_matches(const void *context, uint32_t item)
{
    const struct search *search = context;
    const struct text *text = &search->profile->texts.items[item];
    return text->length == search->length && memcmp(text->bytes, search->wanted, text->length) == 0;
}

text_id profile_intern_bytes(struct profile *profile, const void *bytes, size_t length)
{
    struct search search = {profile, length ? bytes : "", length};
    uint64_t hash = hash_bytes(bytes, length);
    uint32_t item = index_find(&profile->text_index, hash, text_matches, &search);
    if (item == INDEX_NONE) {
        item = profile->texts.count;
        char *copy = memcpy(allocate(length + 1, 1), search.wanted, length);
        *ARRAY_ADD(profile->texts) = (struct text){copy, (uint32_t)length};
        index_add(&profile->text_index, hash, item);
    }
    return item + 1;
}

text_id profile_intern(struct profile *profile, const char *text)
{
    return text ? profile_intern_bytes(profile, text, strlen(text)) : NO_TEXT;
}

const char *profile_text(const struct profile *profile, text_id id)
{
    return id == NO_TEXT ? "" : profile->texts.items[id - 1].bytes;
}

size_t profile_text_length(const struct profile *profile, text_id id)
{
    return id == NO_TEXT ? 0 : profile->texts.items[id - 1].length;
}

#define SYMBOL_IDENTITY_SIZE offsetof(struct symbol, shown_name)
_Static_assert(SYMBOL_IDENTITY_SIZE == 36, "symbols are compared as bytes: no padding");

static bool symbol_matches(const void *context, uint32_t item)
{
    const struct search *search = context;
    return memcmp(&search->profile->symbols.items[item], search->wanted, search->length) == 0;
}

static text_id derive_shown_name(struct profile *profile, const struct symbol *symbol)
{
    char *shown = symbol_is_code(symbol) ? name_to_show(profile_text(profile, symbol->name),
                                                        profile_text(profile, symbol->mangled))
                                         : NULL;
    text_id id = shown ? profile_intern(profile, shown) : symbol->name;
    free(shown);
    return id;
}

uint32_t profile_intern_symbol(struct profile *profile, const struct symbol *symbol)
{
    struct symbol wanted = *symbol;
    struct search search = {profile, &wanted, SYMBOL_IDENTITY_SIZE};
    uint64_t hash = hash_bytes(&wanted, SYMBOL_IDENTITY_SIZE);
    uint32_t item = index_find(&profile->symbol_index, hash, symbol_matches, &search);
    if (item == INDEX_NONE) {
        item = profile->symbols.count;
        if (wanted.shown_name == NO_TEXT)
            wanted.shown_name = derive_shown_name(profile, &wanted);
        *ARRAY_ADD(profile->symbols) = wanted;
        index_add(&profile->symbol_index, hash, item);
    }
    return item;
}

struct process *profile_add_process(struct profile *profile)
{
    struct process *process = ARRAY_ADD(profile->processes);
    process->rank = -1;
    return process;
}

void process_free(struct process *process)
{
    ARRAY_EACH(thread, process->threads)
        thread_free(thread);
    free(process->threads.items);
    free(process->command.items);
    free(process->metrics.items);
    free(process->warnings.items);
    free(process->metadata.items);
    free(process->dropped.items);
}

void process_add_dropped(struct profile *profile, struct process *process, const char *key,
                         uint64_t count)
{
    if (!count)
        return;
    text_id id = profile_intern(profile, key);
    ARRAY_EACH(entry, process->dropped) {
        if (entry->key == id) {
            entry->count = add_saturating(entry->count, count);
            return;
        }
    }
    *ARRAY_ADD(process->dropped) = (struct named_count){id, count};
}

static bool contains(const text_id *ids, uint32_t count, text_id id)
{
    for (uint32_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

void process_add_warning(struct profile *profile, struct process *process, const char *sentence)
{
    text_id id = profile_intern(profile, sentence);
    if (!contains(process->warnings.items, process->warnings.count, id))
        *ARRAY_ADD(process->warnings) = id;
}

void process_add_metric(struct profile *profile, struct process *process, const char *key)
{
    text_id id = profile_intern(profile, key);
    if (!contains(process->metrics.items, process->metrics.count, id))
        *ARRAY_ADD(process->metrics) = id;
}

bool process_has_times(const struct process *process)
{
    if (process->sample == SAMPLE_NONE)
        return process->mode != MODE_COUNT;
    return process->sample == SAMPLE_CPU || process->sample == SAMPLE_WALL;
}
