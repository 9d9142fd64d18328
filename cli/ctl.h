/* What the commands that reach a running program share. */
#ifndef CLI_CTL_H
#define CLI_CTL_H

#include <stdbool.h>
#include <stdint.h>

/* False unless the word is all digits, and in the range of process IDs. */
bool cli_parse_pid(const char *word, uint32_t *pid);

#endif
