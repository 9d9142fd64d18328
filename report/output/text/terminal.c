#include "report/output/text/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 80,
    WIDEST = 10000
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
