#include "report/model/dropped.h"

#include "base/memory.h"
#include "base/units.h"

#include <stdlib.h>

#define ROW(id, key, words) {key, words},
static const struct {
    const char *key, *words;
} rows[] = {LIVE_DROPPED_TABLE(ROW) DERIVED_DROPPED_TABLE(ROW)};

const char *dropped_key(unsigned kind)
{
    return rows[kind].key;
}

static void choose_number(char *text, bool is_one)
{
    bool skips = false;
    char *out = text;
    for (; *text; text++) {
        if (strchr("{|}", *text))
            skips = *text == (is_one ? '|' : '{');
        else if (!skips)
            *out++ = *text;
    }
    *out = '\0';
}

/* Takes over `text`. */
static char *cite_lack_of_space(char *text)
{
    char *option = strstr(text, "(--max-memory)");
    option = option ? option : strstr(text, "(--max-events)");
    if (!option)
        return text;
    char *changed = format_text("%.*s(the profile could not grow%s", (int)(option - text), text,
                                strchr(option, ')'));
    free(text);
    return changed;
}

char *dropped_describe(const char *key, uint64_t count, bool could_not_grow)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (strcmp(rows[i].key, key) == 0) {
            char *text = format_text("%s %s", figure_count(count).text, rows[i].words);
            choose_number(text, count == 1);
            return could_not_grow ? cite_lack_of_space(text) : text;
        }
    }
    return format_text("%s %s", figure_count(count).text, key);
}
