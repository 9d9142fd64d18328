/* Texts that are freed together. */
#ifndef SYMBOLIZER_TEXTS_H
#define SYMBOLIZER_TEXTS_H

#include "base/memory.h"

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

#endif
