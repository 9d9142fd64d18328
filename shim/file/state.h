/* Whether this process has a profile of its own, which a forked child at first has not. */
#ifndef SHIM_FILE_STATE_H
#define SHIM_FILE_STATE_H

#include "format/live.h"

#include <stdbool.h>
#include <stdint.h>

enum profile_state {
    PROFILE_UNSTARTED,
    PROFILE_STARTING,
    PROFILE_RECORDING,
    PROFILE_FAILED
};

/* Counts the profiles of this process and its ancestors: older pointers lead into a parent's. */
extern uint32_t process_generation;

/* In a page that fork wipes. NULL until the shim is loaded, and for good if it is disabled. */
extern struct wiped_state {
    uint32_t state;
    uint32_t starter; /* The thread that creates the profile. */
    bool has_file;    /* While PROFILE_STARTING. */
    bool has_vforked;
    bool may_use_libc; /* In a child: fork() has put libc's own locks in order. */
    uint32_t number;   /* For clones.c. */
    /* Work that other threads are in the middle of. A child has none of those threads. */
    uint32_t unloading, reading_modules, handing_over, limit_lock;
    uint32_t signal_limit_changes; /* Odd during one. */
    uint64_t taking_resets;
    /* As in live_process, for calls before there is a profile. */
    uint64_t dropped[LIVE_DROPPED_ROOM], undercounted[LIVE_UNDERCOUNTED_WORDS];
} * wiped;

/* Whether `arena` is this process's own. Creates nothing. */
bool process_has_profile(void);

#endif
