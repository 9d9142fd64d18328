#include "shim/os/options/words.h"
#include "shim/os/text.h"

struct suffix {
    char name[4];
    uint64_t factor;
};

static struct word trimmed(const char *start, const char *end)
{
    while (start < end && is_space(*start))
        start++;
    while (start < end && is_space(end[-1]))
        end--;
    return (struct word){start, end};
}

struct word word_of(const char *text)
{
    const char *end = text;
    for (const char *at = text; *at; at++) {
        if (!is_space(*at))
            end = at + 1;
    }
    return trimmed(text, end);
}

bool word_split(struct word *rest, char separator, struct word *first)
{
    const char *at = rest->start;
    while (at < rest->end && *at != separator)
        at++;
    bool found = at < rest->end;
    *first = trimmed(rest->start, at);
    *rest = trimmed(at + found, rest->end);
    return found;
}

bool word_is(struct word word, const char *lower_case_keyword)
{
    for (const char *at = word.start; at < word.end; at++) {
        if (lower_case(*at) != *lower_case_keyword++)
            return false;
    }
    return *lower_case_keyword == '\0';
}

/* False if the word starts with no digit, or with too many. */
static bool take_digits(struct word *word, uint64_t *number)
{
    const char *first = word->start;
    *number = text_read_number(&word->start, 10);
    return word->start > first && *number != UINT64_MAX;
}

bool word_number(struct word word, uint64_t *number)
{
    uint64_t value;
    if (!take_digits(&word, &value) || word.start != word.end)
        return false;
    *number = value;
    return true;
}

/* The digits after a decimal point, in billionths. */
static uint64_t take_fraction(struct word *word)
{
    uint64_t billionths = 0;
    if (word->end - word->start < 2 || *word->start != '.' || !is_digit(word->start[1]))
        return 0;
    word->start++;
    for (uint64_t weight = 100000000; word->start < word->end && is_digit(*word->start);
         weight /= 10)
        billionths += weight * (uint64_t)(*word->start++ - '0');
    return billionths;
}

static bool quantity(struct word word, const struct suffix *units, uint64_t *result)
{
    uint64_t value;
    if (!take_digits(&word, &value))
        return false;
    uint64_t billionths = take_fraction(&word);
    word = trimmed(word.start, word.end);
    while (units->factor && !word_is(word, units->name))
        units++;
    if (!units->factor || __builtin_mul_overflow(value, units->factor, &value) ||
        __builtin_add_overflow(value, billionths * units->factor / 1000000000, &value))
        return false;
    *result = value;
    return true;
}

bool word_duration(struct word word, uint64_t *nanoseconds)
{
    static const struct suffix units[] = {{"ns", 1},       {"us", 1000},      {"µs", 1000},
                                          {"ms", 1000000}, {"s", 1000000000}, {"", 0}};
    /* Any other bare number would be a guess at the unit. */
    return word_is(word, "0") ? word_number(word, nanoseconds) : quantity(word, units, nanoseconds);
}

bool word_size(struct word word, uint64_t *bytes)
{
    static const struct suffix units[] = {{"", 1},          {"k", 1 << 10}, {"kb", 1 << 10},
                                          {"kib", 1 << 10}, {"m", 1 << 20}, {"mb", 1 << 20},
                                          {"mib", 1 << 20}, {"g", 1 << 30}, {"gb", 1 << 30},
                                          {"gib", 1 << 30}, {"", 0}};
    return quantity(word, units, bytes);
}

const char *word_lookup(char *const *environment, struct word name)
{
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        const char *at = name.start;
        while (at < name.end && *at == *entry) {
            at++;
            entry++;
        }
        if (at == name.end && *entry == '=')
            return entry + 1;
    }
    return NULL;
}
