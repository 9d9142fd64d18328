/* A function that can fail returns false or NULL and fills an error; only cli/ prints it. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

struct error {
    char text[4608]; /* One line: room for a whole path and the cause. */
};

/* Always returns false, for `return fail(error, ...)`. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
