/* A list that owns its strings, and a search in one that does not. */
#ifndef BASE_STRING_LIST_H
#define BASE_STRING_LIST_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

typedef ARRAY(char *) string_list;

/* Takes over an allocated string, which may be NULL, and returns it. */
static inline const char *string_list_add(string_list *list, char *string)
{
    if (string)
        *ARRAY_ADD(*list) = string;
    return string;
}

#define string_list_format(list, ...) string_list_add(list, format_text(__VA_ARGS__))

/* Leaves it empty. */
static inline void string_list_free(string_list *list)
{
    ARRAY_EACH(string, *list)
        free(*string);
    free((void *)list->items);
    *list = (string_list){0};
}

static inline bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

#endif
