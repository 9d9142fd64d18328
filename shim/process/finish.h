#ifndef SHIM_PROCESS_FINISH_H
#define SHIM_PROCESS_FINISH_H

#include "format/live.h"

/* At exit: ends the profile and has it sealed. */
void finish_profile(int status);
/* These note how and when the process ended, and leave the profile unsealed. Signal-safe. */
void finish_at_direct_exit(int status);
void finish_before_exec(void);
void finish_cancel_exec(void); /* It failed. */

/* Notes in `copy` what only the kernel knows of the tree's thread: its CPU time and its name. */
void finish_tree(const struct live_tree *tree, struct live_tree *copy);

#endif
