#include "report/analysis/diff/command_names.h"

#include <stdlib.h>

struct word {
    const char *text, *path; /* The path is the end of the text, and may be empty. */
    enum side side;
    uint32_t place; /* In its command. */
    text_id scope;  /* Its command, with base names for paths. */
    text_id shortened;
    text_id key; /* Words need telling apart only if they agree in the three above. */
    bool is_settled;
};

typedef ARRAY(struct word) word_list;

static struct word word_of(const char *text, enum side side, uint32_t place)
{
    bool is_program = place == 0;
    while (is_program && strncmp(text, "./", 2) == 0)
        text += 2;
    const char *path = is_program ? text : strchr(text, '/');
    if (!path || (path > text && path[-1] != '='))
        path = text + strlen(text);
    return (struct word){.text = text, .path = path, .side = side, .place = place};
}

static const char *path_end(const char *path, unsigned parts)
{
    for (const char *at = path + strlen(path); at > path; at--)
        if (at[-1] == '/' && *at && --parts == 0)
            return at;
    return path;
}

static text_id shorten(struct profile *names, const struct word *word, unsigned parts)
{
    char *text = format_text("%.*s%s", (int)(word->path - word->text), word->text,
                             path_end(word->path, parts));
    text_id id = profile_intern(names, text);
    free(text);
    return id;
}

/* Tries paths of so many parts. False if some word needs more. */
static bool settle(struct profile *names, word_list *words, unsigned parts)
{
    ARRAY_EACH(word, *words) {
        if (word->is_settled)
            continue;
        word->shortened = shorten(names, word, parts);
        char *key = format_text("%u %u %u", word->scope, word->place, word->shortened);
        word->key = profile_intern(names, key);
        free(key);
    }
    struct use {
        const char *text[SIDES];
        bool is_shared;
    } *uses = allocate((size_t)names->texts.count + 1, sizeof *uses);
    ARRAY_EACH(word, *words) {
        if (word->place == 0 && !strchr(word->text, '/'))
            continue; /* A script's ./check is ctest's /build/check. */
        struct use *use = &uses[word->key];
        use->is_shared |= use->text[word->side] && strcmp(use->text[word->side], word->text) != 0;
        use->text[word->side] = word->text;
    }
    bool are_all_settled = true;
    ARRAY_EACH(word, *words) {
        word->is_settled |= !uses[word->key].is_shared;
        are_all_settled &= word->is_settled;
    }
    free(uses);
    return are_all_settled;
}

static text_id join(struct profile *names, const word_list *words, uint32_t first, uint32_t count)
{
    if (count == 0 || !words->items)
        return profile_intern(names, "[no command]");
    size_t size = 1;
    for (uint32_t i = first; i < first + count; i++)
        size += profile_text_length(names, words->items[i].shortened) + strlen(" ''");
    char *text = allocate(size, 1), *end = text;
    for (uint32_t i = first; i < first + count; i++) {
        const char *word = profile_text(names, words->items[i].shortened);
        const char *quote = !*word || strchr(word, ' ') ? "'" : "";
        end = stpcpy(stpcpy(stpcpy(stpcpy(end, i > first ? " " : ""), quote), word), quote);
    }
    text_id id = profile_intern(names, text);
    free(text);
    return id;
}

static void add_command(struct profile *names, word_list *all, const struct profile *profile,
                        enum side side, const text_id *command, uint32_t count)
{
    uint32_t first = all->count;
    for (uint32_t i = 0; i < count; i++) {
        struct word word = word_of(profile_text(profile, command[i]), side, i);
        word.shortened = shorten(names, &word, 1);
        *ARRAY_ADD(*all) = word;
    }
    text_id scope = join(names, all, first, count);
    for (uint32_t i = first; i < all->count; i++)
        all->items[i].scope = scope;
}

text_id *name_commands(struct profile *names, const struct profile sides[SIDES], uint32_t words)
{
    word_list all = {0};
    for (enum side side = 0; side < SIDES; side++)
        ARRAY_EACH(process, sides[side].processes)
            add_command(names, &all, &sides[side], side, process->command.items,
                        process->command.count < words ? process->command.count : words);
    unsigned parts = 1;
    while (!settle(names, &all, parts))
        parts++;
    ARRAY(text_id) result = {0};
    uint32_t first = 0;
    for (enum side side = 0; side < SIDES; side++) {
        ARRAY_EACH(process, sides[side].processes) {
            uint32_t count = process->command.count < words ? process->command.count : words;
            *ARRAY_ADD(result) = join(names, &all, first, count);
            first += count;
        }
    }
    free(all.items);
    return result.items;
}
