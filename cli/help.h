#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/options.h"

/* `options` are all that the command takes, the shared ones included. */
void help_print(const struct cli_command *command, const struct cli_option *options);

#endif
