#ifndef SHIM_ENTRY_OVERHEAD_H
#define SHIM_ENTRY_OVERHEAD_H

#include "format/live.h"

/* Times the real hooks on a tree of its own. Needs signals blocked. */
void overhead_measure(struct live_process *process);

#endif
