/*
 * Runs the treeprof command that is installed with the shim. It gets none of the program's
 * descriptors and starts with all signals blocked. The program gets no SIGCHLD, and its wait calls
 * find no child.
 */
#ifndef SHIM_OS_COMMAND_H
#define SHIM_OS_COMMAND_H

#include <stdbool.h>

struct command;

/* At load. */
void command_prepare(void);
/*
 * True once the program has set a seccomp filter of its own, which may answer the start of a
 * process by killing it. One that it was started under, such as a container's, doesn't count.
 */
bool command_is_unsafe(void);

/*
 * `arguments` starts with the command's name and ends with NULL. Returns 0 after a successful end,
 * a negative errno if it could not be started, and otherwise 1.
 */
long command_run(const char *const *arguments);

/* The same in two steps. Call it with signals blocked, and keep `arguments` until the end. */
long command_start(const char *const *arguments, struct command **started);
bool command_has_ended(struct command *command);
/* Waits for the end, frees the command, and returns what command_run does. */
long command_finish(struct command *command);

#endif
