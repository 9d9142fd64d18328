/* What commands say on stderr. Each message is one line, made safe for a terminal. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include "base/error.h"

#include <stddef.h>

/* Prints `treeprof: TEXT`. These two return STATUS_ERROR, for `return cli_error(...)`. */
int cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_fail(const struct error *error);
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shown only on a terminal, once the command has run for a while. `total` may be 0. */
void cli_progress(const char *activity, size_t done, size_t total);
void cli_progress_end(void);

/* Flushes stdout: STATUS_OK, or STATUS_ERROR after a message if a write failed. */
int cli_finish_output(void);

#endif
