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

/* In a page that fork wipes. NULL until the shim is loaded, and for good if it is disabled. */
extern struct wiped_state {
    uint32_t state, starter;
    bool has_vforked;
} * wiped;

void settings_load(void);
uintptr_t loader_value(unsigned type); /* As getauxval. */
void settings_share_run(void);
const char *settings_variable(const char *name);

/* Creates the profile at the first call, also after a fork. False if there can be none. */
bool process_start(void);
/* Whether `arena` is this process's own. Creates nothing. */
bool process_has_profile(void);
void process_command(int control_order);
/* For control_apply, with signals blocked. The time now. */
uint64_t process_lock_control(void);
bool process_is_running(void);
/* When fork() made this process, for the first caller; else 0. */
uint64_t process_take_fork_ticks(void);
/* Before a fork: the gate of the hook that a signal handler has interrupted, or 0. */
uint64_t process_interrupted_gate(void);
/* In the child, if there is such a hook. */
void process_shelter_hook(uint64_t gate);

/* One line on stderr, joined from up to three parts, which may be NULL. */
void say(const char *first, const char *second, const char *third);
/* The same, and kept in the profile. The caller sees to it that this happens once. */
void warn(const char *first, const char *second, const char *third);
void say_bytes(const char *bytes, size_t length);
void say_remember_stderr(void);
bool stderr_is_terminal(void);
const char *describe_error(long negative_errno);

#endif
