/* Enums whose numbers files store, each with the words that options and exports use for it. */
#ifndef FORMAT_KINDS_H
#define FORMAT_KINDS_H

#include <stddef.h>

/* Each list of words is indexed by its enum, and ends in NULL. */

enum profile_mode {
    MODE_EXACT,
    MODE_COUNT,
    MODE_ADAPTIVE,
    MODES
};
static const char *const mode_words[MODES + 1] = {"exact", "count", "adaptive"};

enum sample_kind {
    SAMPLE_NONE,
    SAMPLE_CPU,
    SAMPLE_WALL,
    SAMPLE_ALLOC,
    SAMPLE_CUSTOM,
    SAMPLE_KINDS
};
static const char *const sample_words[SAMPLE_KINDS + 1] = {"none", "cpu", "wall", "alloc",
                                                           "custom"};

enum symbol_kind {
    SYMBOL_FUNCTION,
    SYMBOL_SPAN,
    SYMBOL_SAMPLED,
    SYMBOL_MARKER,
    SYMBOL_WRAPPED, /* A library function that --with records, such as `write`. */
    SYMBOL_REGION,  /* The body of an OpenMP construct. */
    SYMBOL_KINDS
};
static const char *const symbol_kind_words[SYMBOL_KINDS + 1] = {"function", "span",    "sampled",
                                                                "marker",   "wrapped", "region"};

#endif
