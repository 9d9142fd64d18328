/* Texts that are freed together, and lists of prefixes. */
#ifndef BASE_TEXTS_H
#define BASE_TEXTS_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

struct texts {
    ARRAY(char *) all;
};

/* Takes over an allocated text, which may be NULL. */
static inline const char *texts_keep(struct texts *texts, char *text)
{
    if (text)
        *ARRAY_ADD(texts->all) = text;
    return text;
}

static inline void texts_free(struct texts *texts)
{
    ARRAY_EACH(text, texts->all)
        free(*text);
    free((void *)texts->all.items);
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
