/* Short forms of demangled C++ names. */
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>

#define ANONYMOUS "(anonymous namespace)"

struct shortener {
    const char *name, *in; /* `in` becomes NULL at a bracket that never closes. */
    char *result, *out;
    unsigned braces;
    bool in_operator; /* In `operator new` or a conversion, where a space ends no return type. */
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_word(const struct shortener *s, const char *at, const char *word)
{
    return starts_with(at, word) && !is_word_character(at[strlen(word)]) &&
           (at == s->name || !is_word_character(at[-1]));
}

/* The length of `operator<<=` and its like at this place, or of the bare keyword. */
static size_t operator_length(const char *at)
{
    size_t keyword = strlen("operator");
    if (starts_with(at + keyword, "()"))
        return keyword + 2;
    size_t signs = strspn(at + keyword, "+-*/%^&|~!=<>,[]");
    /* In `operator==<int>(...)`, the last sign opens the template arguments. */
    char next = at[keyword + signs];
    if (signs > 1 && at[keyword + signs - 1] == '<' && is_word_character(next))
        signs--;
    return keyword + signs;
}

/* Inside parentheses an angle bracket may be a comparison, so it counts only outside. */
static const char *skip_brackets(const struct shortener *s, const char *at)
{
    int round = 0;
    int angle = 0;
    for (; *at; at++) {
        if (is_word(s, at, "operator")) {
            at += operator_length(at) - 1;
            continue;
        }
        round += (*at == '(') - (*at == ')');
        if (round == 0)
            angle += (*at == '<') - (*at == '>');
        if (round == 0 && angle == 0)
            return at + 1;
    }
    return NULL;
}

static const char *skip_qualifiers(const struct shortener *s, const char *at)
{
    while (at && *at == ' ' &&
           (at[1] == '&' || is_word(s, at + 1, "const") || is_word(s, at + 1, "volatile")))
        at += 1 + strcspn(at + 1, " :");
    return at;
}

static void copy(struct shortener *s, size_t length)
{
    s->out = mempcpy(s->out, s->in, length);
    s->in += length;
}

static void pass_space(struct shortener *s)
{
    bool is_thunk = is_word(s, s->in + 1, "thunk") || is_word(s, s->in + 1, "to") ||
                    (s->in - s->name >= 3 && starts_with(s->in - 3, " to"));
    if (s->in[1] == '<') {
        s->in++;
    } else if (s->braces || s->in_operator || is_thunk || s->in[1] == '[') {
        copy(s, 1 + (s->in[1] == '[' ? strcspn(s->in + 1, "]") : 0));
    } else {
        s->out = s->result; /* All before it was the return type. */
        s->in++;
    }
}

static void step(struct shortener *s)
{
    if (is_word(s, s->in, "operator")) {
        copy(s, operator_length(s->in));
        s->in_operator = true;
    } else if (starts_with(s->in, ANONYMOUS)) {
        copy(s, strlen(ANONYMOUS));
    } else if (starts_with(s->in, "[abi:") && strchr(s->in, ']')) {
        s->in = strchr(s->in, ']') + 1;
    } else if (*s->in == '<') {
        s->in = skip_brackets(s, s->in);
        s->out = mempcpy(s->out, "<>", 2);
    } else if (*s->in == '(') {
        s->in = skip_qualifiers(s, skip_brackets(s, s->in));
        s->in_operator = false;
    } else if (*s->in == ' ') {
        pass_space(s);
    } else {
        s->braces += (unsigned)(*s->in == '{') - (s->braces && *s->in == '}');
        copy(s, 1);
    }
}

/* `module+0xoffset`, whose module may be called `plugin.so (deleted)`. */
static bool is_address(const char *name)
{
    const char *plus = strrchr(name, '+');
    return plus && starts_with(plus, "+0x") && !plus[3 + strspn(plus + 3, "0123456789abcdef")];
}

char *name_shorten(const char *name)
{
    if (!strpbrk(name, "(<") || is_address(name))
        return copy_text(name);
    struct shortener s = {.name = name, .in = name, .result = allocate(strlen(name) + 3, 1)};
    s.out = s.result;
    while (s.in && *s.in)
        step(&s);
    *s.out = '\0';
    if (s.in && *s.result)
        return s.result;
    free(s.result);
    return copy_text(name);
}
