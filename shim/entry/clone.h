/* The wrapper of clone(), whose child runs on a new stack, and perhaps in its parent's memory. */
#ifndef SHIM_ENTRY_CLONE_H
#define SHIM_ENTRY_CLONE_H

void clone_prepare(void);

#endif
