/* The only calls from the core into the layers above it. */
#ifndef SHIM_CORE_UPCALLS_H
#define SHIM_CORE_UPCALLS_H

#include "format/live.h"

#include <stdbool.h>

/* Reads the settings at the first call, which must be muted. False if the shim is off. */
bool process_load(void);
/* Creates the profile at the first call, also after a fork. False if there can be none. */
bool process_start(void);
/* When fork() made this process, for the first caller; else 0. */
uint64_t process_take_fork_ticks(void);
/* A tree's owner calls this before it applies a reset, in case treeprof_take wants the figures. */
void snapshot_hand_over(struct live_tree *tree);

struct thread;
/* Before each event of a parked thread. If its region is over, closes that and makes it idle. */
void openmp_settle(struct thread *thread);

#endif
