/* Which ELF file an address lies in. Safe in a signal handler. */
#ifndef SHIM_CORE_MODULES_H
#define SHIM_CORE_MODULES_H

#include "format/live.h"

#include <stdbool.h>

void modules_start(void);
/* Records the module on first sight. NULL for generated code, the heap, or without memory. */
struct live_module *module_of(uintptr_t address);
/* Changes when a recorded module is unloaded or comes back. */
uint64_t modules_version(void);
/* While true, an address may pass to another module at any moment. */
bool modules_unloading(void);
void modules_before_unload(void);
void modules_after_unload(void);

#endif
