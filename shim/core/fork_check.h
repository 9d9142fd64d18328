/*
 * Notices a raw fork where the kernel refuses MADV_WIPEONFORK, as gVisor does. That takes a system
 * call, so only the slow path looks.
 */
#ifndef SHIM_CORE_FORK_CHECK_H
#define SHIM_CORE_FORK_CHECK_H

#include "shim/os/system.h"

extern HIDDEN bool fork_check_is_needed;

void fork_check_start(void); /* With each new profile file. */
/* In a child that still has its parent's state, wipes what the kernel would have. */
void fork_check(void);
/* When the slow path ends. The next fork_check looks only if a fork could have fitted between. */
void fork_check_note_time(void);

#endif
