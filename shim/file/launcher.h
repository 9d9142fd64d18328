/* Reports to the `treeprof run` that started the program, if one did: see internal/run.h. */
#ifndef SHIM_FILE_LAUNCHER_H
#define SHIM_FILE_LAUNCHER_H

#include <stdbool.h>

/* Tells it of a new profile. */
void launcher_add_profile(const char *path);
/* Whether it still waits, and will seal this process's profile. */
bool launcher_will_seal(void);
/* Tells it why this process has no profile. */
void launcher_add_failure(const char *sentence);
/* Tells it that this process is about to become another program. Safe after vfork. */
void launcher_add_exec(const char *program, char *const *environment);

#endif
