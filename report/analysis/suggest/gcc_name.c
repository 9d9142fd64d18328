#include "report/analysis/suggest/gcc_name.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define OPERATOR "operator"
#define LONGEST_ENTRY 64 /* A makefile's command must stay under 128 KiB. */

/* In `int ns::box<T>::get<U>(int) const`, [start, end) is `ns::box<T>::get<U>`; `own` is `get`. */
struct name_parts {
    const char *start, *end;
    const char *own, *own_end;
};

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Angle brackets inside other brackets may be comparisons, and so are not counted. */
static const char *skip_brackets(const char *at)
{
    int angles = 0;
    int others = 0;
    do {
        others += is_one_of(*at, "([{") - is_one_of(*at, ")]}");
        angles += others == 0 ? (*at == '<') - (*at == '>') : 0;
        at++;
    } while (*at && (angles > 0 || others > 0));
    return at;
}

static size_t identifier_length(const char *at)
{
    size_t length = *at == '~';
    while (is_one_of(at[length], IDENTIFIER_CHARACTERS "$.") || (unsigned char)at[length] >= 0x80)
        length++;
    return length;
}

/* Returns where the parameter list begins. */
static const char *skip_operator(const char *at, struct name_parts *parts)
{
    /* gcc and the demangler spell a conversion's type differently, and most symbols need quotes. */
    parts->own_end = at + strspn(at, "+-=/");
    at += strncmp(at, "()", 2) == 0 ? 2 : strspn(at, "<");
    /* Template arguments, and a conversion's type, can hold parentheses too. */
    while (*at && *at != '(')
        at = *at == '<' ? skip_brackets(at) : at + 1;
    return at;
}

static struct name_parts split_name(const char *name)
{
    struct name_parts parts = {name, NULL, name, name};
    for (const char *at = name; *at;) {
        size_t length = identifier_length(at);
        bool is_member = at - name >= 2 && at[-1] == ':' && at[-2] == ':';
        if (length > 0 && (!parts.end || is_member)) {
            parts = (struct name_parts){parts.start, NULL, at, at + length};
            bool is_operator = length == strlen(OPERATOR) && strncmp(at, OPERATOR, length) == 0;
            at = is_operator ? skip_operator(at + length, &parts) : at + length;
        } else if (is_one_of(*at, "<([{")) {
            if (*at == '(' && at > name && !is_one_of(at[-1], " :") && !parts.end)
                parts.end = at;
            at = skip_brackets(at);
        } else {
            if (*at == ' ' && !parts.end)
                parts.start = at + 1; /* What came before was the return type. */
            at++;
        }
    }
    parts.end = parts.end ? parts.end : name + strlen(name);
    return parts;
}

/* The own name, after as much of its class or namespace as needs no quotes. */
static char *narrowest_pattern(const struct name_parts *parts)
{
    const char *first = parts->own;
    size_t own_length = (size_t)(parts->own_end - parts->own);
    if (own_length == 0 || strspn(first, IDENTIFIER_CHARACTERS "~+-=/") < own_length)
        return NULL;
    if (first - parts->start >= 2 && first[-1] == ':') {
        for (first -= 2; first > parts->start && is_one_of(first[-1], IDENTIFIER_CHARACTERS);)
            first--;
    }
    return format_text("%.*s", (int)(parts->own_end - first), first);
}

static char *plugin_entry(const char *linker_name, const char *file)
{
    char *entry = format_text("%s%s%s", linker_name, *file ? ":" : "", path_base(file));
    size_t plain = strspn(entry, IDENTIFIER_CHARACTERS "+-.:");
    if (!entry[plain] && plain <= LONGEST_ENTRY)
        return entry;
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = entry; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    free(entry);
    return format_text("hash-%016" PRIx64, hash);
}

/* Such as .f, .F90 or .for. */
static bool is_fortran(const char *file)
{
    const char *suffix = strrchr(path_base(file), '.');
    return suffix && strncasecmp(suffix, ".f", 2) == 0;
}

/* gfortran searches `solve`, whose linker name is `solve_` or `__module_MOD_solve`. */
static struct name_parts split_fortran_name(const char *linker_name)
{
    const char *in_module = strstr(linker_name, "_MOD_");
    const char *start = in_module ? in_module + strlen("_MOD_") : linker_name;
    const char *end = start + strlen(start);
    end -= !in_module && end > start && end[-1] == '_';
    return (struct name_parts){start, end, start, end};
}

struct gcc_name gcc_name_of(const char *demangled, const char *linker_name, const char *file)
{
    struct name_parts parts =
        is_fortran(file) ? split_fortran_name(linker_name) : split_name(demangled);
    return (struct gcc_name){format_text("%.*s", (int)(parts.end - parts.start), parts.start),
                             narrowest_pattern(&parts),
                             *linker_name ? plugin_entry(linker_name, file) : NULL};
}

void gcc_name_free(struct gcc_name *name)
{
    free(name->searched);
    free(name->pattern);
    free(name->entry);
}
