/* What the shim learns when it is loaded. */
#ifndef SHIM_OS_SETTINGS_H
#define SHIM_OS_SETTINGS_H

#include "format/file.h"
#include "internal/options.h"

/* Fixed when the shim is loaded, and inherited by a forked child. */
struct settings {
    struct options options;
    char *const *environment; /* A copy: the program may clear or overwrite its own. */
    const char *command;      /* Each argument ends in a NUL. */
    size_t command_length;
    const char *folder; /* Where the run started. */
    char run[FILE_RUN_LENGTH];
    size_t page_size;
    bool disabled; /* In a setuid program. */
};

extern struct settings settings;

void settings_load(void);
uintptr_t loader_value(unsigned type); /* As getauxval. */
/* Puts TREEPROF_RUN in the environment, so that child processes join this run. */
void settings_share_run(void);
const char *settings_variable(const char *name);

#endif
