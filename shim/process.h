/* The process as a whole: its settings, and the start and end of its profile. */
#ifndef SHIM_PROCESS_H
#define SHIM_PROCESS_H

#include "format/options.h"
#include "shim/arena.h"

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
/* Counts the profiles of this process and its ancestors: older pointers lead into a parent's. */
extern uint32_t process_generation;

void settings_load(void);
void settings_share_run(void);
const char *settings_variable(const char *name);

/* Creates the profile at the first call, also after a fork. False if there can be none. */
bool process_start(void);
/* Whether `arena` is this process's own. Creates nothing. */
bool process_has_profile(void);
void process_command(int control_order);
bool process_is_running(void);

/* One line on stderr, joined from up to three parts, which may be NULL. */
void say(const char *first, const char *second, const char *third);
/* The same, and kept in the profile. The caller sees to it that this happens once. */
void warn(const char *first, const char *second, const char *third);
const char *describe_error(long negative_errno);

#endif
