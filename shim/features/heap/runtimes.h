/* The blocks that the C and C++ runtimes keep for good, such as stdout's buffer, are no leaks. */
#ifndef SHIM_FEATURES_HEAP_RUNTIMES_H
#define SHIM_FEATURES_HEAP_RUNTIMES_H

#include "shim/features/heap/blocks.h"

/* Finds the runtimes among the loaded modules. Only the first call does work or takes a lock. */
void runtimes_find(void);
enum block_origin runtimes_origin(uintptr_t caller);

/*
 * With the heap's lock held: takes out of the table, and reports, each block that a runtime both
 * allocated and still points to. What strdup returned and the program lost remains a leak.
 */
void runtimes_take_blocks(void (*taken)(const struct block *block));

#endif
