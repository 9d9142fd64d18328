#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/options.h"

/* `options` are all that the command takes, the shared ones included. */
void help_print(const struct cli_command *command, const struct cli_option *options);

/* Formats a text that lasts until exit. */
const char *help_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * An option's help, with one more of its values on a line of its own. Completion and the man page
 * find an option's values in these lines, or in an argument of the form one|two.
 */
const char *help_add_value(const char *help, const char *value, const char *meaning);

/* The help of --metric. */
const char *help_for_metric(void);

#endif
