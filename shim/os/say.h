/* Messages on stderr that can't harm the program. */
#ifndef SHIM_OS_SAY_H
#define SHIM_OS_SAY_H

#include <stdbool.h>
#include <stddef.h>

/* One line, joined from up to three parts, which may be NULL. */
void say(const char *first, const char *second, const char *third);
/* The same. `keep` first gets the line, without its prefix and newline, unless it is NULL. */
void say_and_keep(const char *first, const char *second, const char *third,
                  void (*keep)(const char *line));
void say_bytes(const char *bytes, size_t length);
void say_remember_stderr(void);
bool stderr_is_terminal(void);
const char *describe_error(long negative_errno);

#endif
