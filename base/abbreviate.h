/* Names cut to a width, in such a way that different ones stay different. */
#ifndef BASE_ABBREVIATE_H
#define BASE_ABBREVIATE_H

#include <stddef.h>

/*
 * A printable name: `a::b::c`, `/a/b/c`, or a call path of such names, as `leaf < caller` or
 * `caller > leaf`.
 */
struct abbreviation {
    const char *text;
    size_t room;  /* In columns. */
    char *result; /* For the caller to free; NULL if the text fits. */
};

/*
 * Keeps of each name its own function and the parts that tell it from the others, and then what
 * else there is room for. Names that still come out alike get a number, as `#2`.
 */
void abbreviate_all(struct abbreviation *names, size_t count);
/* The same for a name that stands alone. Never NULL. */
char *abbreviate(const char *text, size_t room);

#endif
