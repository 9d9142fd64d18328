/* What a stream can show. */
#ifndef REPORT_OUTPUT_TEXT_TERMINAL_H
#define REPORT_OUTPUT_TEXT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#define COLOUR_BOLD "\033[1m"
#define COLOUR_DIM "\033[2m"
#define COLOUR_RED "\033[31m"
#define COLOUR_GREEN "\033[32m"
#define COLOUR_HOT "\033[1;31m"
#define COLOUR_OFF "\033[0m"

/* Only on a terminal, and not with NO_COLOR or TERM=dumb. */
bool terminal_has_colour(FILE *stream);
/* Columns of the terminal, or COLUMNS; 0, for no limit, if the stream is no terminal. */
unsigned terminal_width(FILE *stream);
/* Prints a line of printable text, wrapped to `width` unless that is 0. */
void terminal_paragraph(FILE *out, const char *text, unsigned width);

#endif
