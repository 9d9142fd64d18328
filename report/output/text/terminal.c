#include "report/output/text/terminal.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80,
    WIDEST = 10000,
    HANGING_INDENT = 2
};

bool terminal_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *type = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !(type && strcmp(type, "dumb") == 0);
}

unsigned terminal_width(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return 0;
    const char *columns = getenv("COLUMNS");
    long chosen = columns ? strtol(columns, NULL, 10) : 0;
    if (chosen > 0 && chosen <= WIDEST)
        return (unsigned)chosen;
    struct winsize size = {0};
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

/* The length of the next line: up to a space, unless one word is longer than the room. */
static size_t line_length(const char *text, size_t room)
{
    size_t length = text_prefix(text, room);
    size_t end = length;
    while (text[length] && end && text[end] != ' ')
        end--;
    while (text[length] && end && text[end - 1] == ' ')
        end--;
    if (end || length)
        return end ? end : length;
    return text_prefix(text, 2); /* No line has room for this wide character. */
}

void terminal_paragraph(FILE *out, const char *text, unsigned width)
{
    size_t first = strspn(text, " ");
    for (size_t indent = first; width && text[strspn(text, " ")]; indent = first + HANGING_INDENT) {
        text += strspn(text, " ");
        indent = indent < width / 2 ? indent : 0;
        size_t length = line_length(text, width - indent);
        fprintf(out, "%*s%.*s", (int)indent, "", (int)length, text);
        text += length + strspn(text + length, " ");
        fputs(*text ? "\n" : "", out);
    }
    fprintf(out, "%s\n", width ? "" : text);
}
