#ifndef SHIM_PROCESS_FINISH_H
#define SHIM_PROCESS_FINISH_H

#include "format/live.h"

/* At exit: ends the profile and has it sealed. */
void finish_profile(void);

/* Notes in `copy` what only the kernel knows of the tree's thread: its CPU time and its name. */
void finish_tree(const struct live_tree *tree, struct live_tree *copy);
uint64_t peak_rss_bytes(void);

#endif
