/* Users' bytes made fit for output. Each result is the caller's to free. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* The length of the valid UTF-8 sequence at `bytes` and its code point; 0 if there is none. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);

/* Valid UTF-8: each bad byte and NUL becomes U+FFFD. Control characters stay. */
char *text_repair(const char *bytes, size_t length);

/* The same, with control and direction characters spelled out, as \n, \x1b or \u202e. */
char *text_printable(const char *bytes, size_t length);

/* The terminal columns that a printable text takes. */
size_t text_width(const char *printable);
/* The length in bytes of its longest start that fits in `width` columns. */
size_t text_prefix(const char *printable, size_t width);
/* Cuts a printable text in place to at most `width` columns, ending in "..." if it was longer. */
void text_fit(char *printable, size_t width);

/* `void a::b<int>::c(int) const` gives `a::b<>::c`. Other names stay as they are. */
char *name_shorten(const char *name);

/* open_memstream, which like `allocate` never returns NULL. */
FILE *text_stream_open(char **text, size_t *length);

const char *path_base(const char *path); /* What follows the last slash; not a copy. */

#endif
