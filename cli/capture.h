/* Asking another tool a question. */
#ifndef CLI_CAPTURE_H
#define CLI_CAPTURE_H

/*
 * Runs a command without a shell, input or stderr. Returns the start of its output without the last
 * newline, for the caller to free; NULL if it can't be started or fails.
 */
char *capture_output(const char *const *command);

#endif
