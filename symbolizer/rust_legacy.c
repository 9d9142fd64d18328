/* Rust's first scheme: a C++ nested name whose last part is a hash, with punctuation escaped. */
#include "symbolizer/demangle.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

#define HASH_LENGTH 20 /* 17h, 16 digits and E. */

static bool is_hash(const char *text)
{
    return strncmp(text, "17h", 3) == 0 && strspn(text + 3, "0123456789abcdef") == 16 &&
           text[HASH_LENGTH - 1] == 'E';
}

/* Decodes $LT$, $u20$ and the like. Returns how many bytes that took, or 0. */
static size_t unescape(const char *at, char *out)
{
    static const struct {
        const char *escape;
        char meaning;
    } escapes[] = {{"$SP$", '@'}, {"$BP$", '*'}, {"$RF$", '&'}, {"$LT$", '<'},
                   {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'}, {"$C$", ','}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (strncmp(at, escapes[i].escape, strlen(escapes[i].escape)) == 0) {
            *out = escapes[i].meaning;
            return strlen(escapes[i].escape);
        }
    }
    char *end = NULL;
    unsigned long code = at[1] == 'u' ? strtoul(at + 2, &end, 16) : 0;
    if (code < ' ' || code > '~' || *end != '$')
        return 0;
    *out = (char)code;
    return (size_t)(end + 1 - at);
}

static char *put_part(char *out, const char *at, const char *end)
{
    if (at[0] == '_' && at[1] == '$')
        at++;
    while (at < end) {
        size_t escape_length = *at == '$' ? unescape(at, out) : 0;
        if (escape_length > 0) {
            out++;
            at += escape_length;
        } else if (at[0] == '.' && at[1] == '.' && at + 1 < end) {
            out = stpcpy(out, "::");
            at += 2;
        } else {
            *out++ = *at++;
        }
    }
    return out;
}

char *demangle_rust_legacy(const char *name)
{
    size_t length = strlen(name);
    if (length <= 3 + HASH_LENGTH || strncmp(name, "_ZN", 3) != 0 ||
        !is_hash(name + length - HASH_LENGTH))
        return NULL;
    const char *hash = name + length - HASH_LENGTH;
    char *text = allocate(length, 2);
    char *out = text;
    for (const char *at = name + 3; at < hash;) {
        char *part = NULL;
        size_t size = *at >= '1' && *at <= '9' ? strtoul(at, &part, 10) : 0;
        if (size == 0 || part > hash || size > (size_t)(hash - part)) {
            free(text);
            return NULL;
        }
        at = part + size;
        out = put_part(out == text ? out : stpcpy(out, "::"), part, at);
    }
    return text;
}
