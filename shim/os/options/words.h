/* Pieces of option text, and the keywords and quantities in them. */
#ifndef SHIM_OS_OPTIONS_WORDS_H
#define SHIM_OS_OPTIONS_WORDS_H

#include "internal/options.h"

struct word {
    const char *start, *end;
};

struct word word_of(const char *text); /* Without surrounding spaces. */
/* Takes from `rest` what stands before the separator, or all of it. True if there was one. */
bool word_split(struct word *rest, char separator, struct word *first);
bool word_is(struct word word, const char *lower_case_keyword);

/* These leave the result alone when they fail. */
bool word_number(struct word word, uint64_t *number);
bool word_duration(struct word word, uint64_t *nanoseconds);
bool word_size(struct word word, uint64_t *bytes);

/* Adds events that `+` joins. False if one is unknown, or there are too many. */
bool perf_events_add(struct options *options, struct word names);
extern const char perf_events_expected[];

/* The value of the variable that the word names, or NULL. */
const char *word_lookup(char *const *environment, struct word name);

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

#endif
