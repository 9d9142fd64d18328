/* Asking another tool a question. */
#ifndef CLI_CAPTURE_H
#define CLI_CAPTURE_H

#include <stdbool.h>

/*
 * Runs a command without a shell, input or stderr. Returns the start of its output without the last
 * newline, for the caller to free; NULL if it can't be started or fails.
 */
char *capture_output(const char *const *command);

/* The same with stderr included, and `*messages` is set even after a failure. */
bool capture_messages(const char *const *command, char **messages);

#endif
