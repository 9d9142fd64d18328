#include "report/output/export/escape.h"

#include "base/text.h"

static const char replacement_character[] = "\xEF\xBF\xBD";

enum {
    ESCAPE_SIZE = 8
};

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029;
}

static const char *json_escape(uint32_t code, char buffer[ESCAPE_SIZE], char following)
{
    if (code == '"')
        return "\\\"";
    if (code == '\\')
        return "\\\\";
    /* Only `</` and `<!` can end or confuse a script element; C++ templates stay readable. */
    if (!is_control(code) && !(code == '<' && (following == '/' || following == '!')))
        return NULL;
    snprintf(buffer, ESCAPE_SIZE, "\\u%04x", code & 0xFFFF);
    return buffer;
}

static const char *xml_escape(uint32_t code)
{
    switch (code) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\n':
        return "&#10;";
    default:
        return NULL;
    }
}

static const char *dot_escape(uint32_t code)
{
    if (code == '"')
        return "\\\"";
    if (code == '\\')
        return "\\\\";
    return code == '&' ? "&amp;" : NULL;
}

/* What stands for the character outside JSON, or NULL for the character itself. */
static const char *plain_escape(enum syntax syntax, uint32_t code)
{
    const char *escape = NULL;
    if (syntax == SYNTAX_XML)
        escape = xml_escape(code);
    else if (syntax == SYNTAX_DOT)
        escape = dot_escape(code);
    else if (syntax == SYNTAX_CSV && code == '"')
        escape = "\"\"";
    if (escape)
        return escape;
    if (code == 0xFFFE || code == 0xFFFF) /* Valid UTF-8 that XML forbids. */
        return replacement_character;
    return is_control(code) ? " " : NULL;
}

static bool is_always_plain(unsigned char byte)
{
    return (byte > '>' && byte < 0x7F && byte != '\\') || (byte > '&' && byte < '<') || byte == ' ';
}

void put_escaped_bytes(FILE *out, enum syntax syntax, const char *text, size_t length)
{
    size_t written = 0;
    for (size_t at = 0, size = 1; at < length; at += size) {
        size = 1;
        if (is_always_plain((unsigned char)text[at]))
            continue;
        char buffer[ESCAPE_SIZE];
        uint32_t code = 0;
        size_t valid = utf8_decode(text + at, length - at, &code);
        const char *escape = replacement_character;
        if (valid) {
            size = valid;
            const char *following = at + 1 < length ? text + at + 1 : "";
            escape = syntax == SYNTAX_JSON ? json_escape(code, buffer, *following)
                                           : plain_escape(syntax, code);
        }
        if (escape) {
            fwrite_unlocked(text + written, 1, at - written, out);
            put(out, escape);
            written = at + size;
        }
    }
    fwrite_unlocked(text + written, 1, length - written, out);
}

void put_escaped(FILE *out, enum syntax syntax, const char *text)
{
    put_escaped_bytes(out, syntax, text, strlen(text));
}

void put_unsigned(FILE *out, uint64_t value)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[count++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    while (count)
        putc_unlocked(digits[--count], out);
}

double datum_as_double(struct datum datum)
{
    if (datum.type == DATUM_SIGNED)
        return (double)(int64_t)datum.bits;
    if (datum.type != DATUM_DOUBLE)
        return (double)datum.bits;
    double value;
    memcpy(&value, &datum.bits, sizeof value);
    return value;
}
