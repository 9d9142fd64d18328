#include "base/text.h"

#include "base/memory.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define REPLACEMENT "\xef\xbf\xbd"

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!length)
        return 0;
    uint8_t lead = (uint8_t)bytes[0];
    *code_point = lead;
    if (lead < 0x80)
        return 1;
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;
    size_t size = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    if (size > length)
        return 0;
    uint32_t point = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (((uint8_t)bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | ((uint8_t)bytes[i] & 0x3f);
    }
    *code_point = point;
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < smallest[size] || point > 0x10ffff || surrogate ? 0 : size;
}

/* Controls, line separators, and the marks that reorder the rest of a line. */
static bool steers_terminal(uint32_t point)
{
    return point < 0x20 || (point >= 0x7f && point < 0xa0) || point == 0x200e || point == 0x200f ||
           (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

static char *spell_out(char *out, uint32_t point)
{
    if (point == '\n' || point == '\t')
        return stpcpy(out, point == '\n' ? "\\n" : "\\t");
    return out + snprintf(out, sizeof "\\u0000", point < 0x80 ? "\\x%02x" : "\\u%04x", point);
}

static char *rewrite(const char *bytes, size_t length, bool printable)
{
    char *text = allocate(length + 2, 4);
    char *out = text;
    for (size_t at = 0; at < length;) {
        uint32_t point = 0;
        size_t size = utf8_decode(bytes + at, length - at, &point);
        if (size && printable && steers_terminal(point))
            out = spell_out(out, point);
        else if (size && point)
            out = mempcpy(out, bytes + at, size);
        else
            out = stpcpy(out, REPLACEMENT);
        at += size ? size : 1;
    }
    return reallocate(text, (size_t)(out - text) + 1, 1);
}

char *text_repair(const char *bytes, size_t length)
{
    return rewrite(bytes, length, false);
}

char *text_printable(const char *bytes, size_t length)
{
    return rewrite(bytes, length, true);
}

/* Output is UTF-8 whatever the user's locale, so widths must not depend on that. */
static size_t point_width(uint32_t point)
{
    static _Thread_local locale_t utf8;
    if (point < 0x300)
        return 1;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    int width = wcwidth((wchar_t)point);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

/* The length of the longest start that fits in `limit` columns, and its width. */
static size_t measure(const char *text, size_t limit, size_t *width)
{
    size_t at = 0;
    for (*width = 0; text[at];) {
        uint32_t point = 0;
        size_t size = utf8_decode(text + at, strnlen(text + at, 4), &point);
        size_t columns = point_width(point);
        if (*width + columns > limit)
            break;
        *width += columns;
        at += size ? size : 1;
    }
    return at;
}

size_t text_width(const char *printable)
{
    size_t width;
    measure(printable, SIZE_MAX, &width);
    return width;
}

size_t text_prefix(const char *printable, size_t width)
{
    size_t used;
    return measure(printable, width, &used);
}

void text_fit(char *printable, size_t width)
{
    size_t used;
    if (!printable[measure(printable, width, &used)])
        return;
    size_t dots = width < 3 ? width : 3;
    char *end = printable + measure(printable, width - dots, &used);
    dots = strnlen(end, dots);
    memset(end, '.', dots);
    end[dots] = '\0';
}

FILE *text_stream_open(char **text, size_t *length)
{
    FILE *stream = open_memstream(text, length);
    if (!stream)
        memory_exhausted();
    return stream;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
