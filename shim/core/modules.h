/* Which ELF file an address lies in. Safe in a signal handler. */
#ifndef SHIM_CORE_MODULES_H
#define SHIM_CORE_MODULES_H

#include "format/live.h"
#include "shim/file/state.h"
#include "shim/os/system.h"

#include <stdbool.h>
#include <stddef.h>

/* A module as the loader has it now. Its texts go when it is unloaded. */
struct loaded_module {
    uintptr_t start, end, bias;
    const char *name, *build_id;
    size_t build_id_length;
};

/* Needs no profile. False if the address is in no module. */
bool module_find_loaded(uintptr_t address, struct loaded_module *loaded);

void modules_start(void);
/* Records the module on first sight. NULL for generated code, the heap, or without memory. */
struct live_module *module_of(uintptr_t address);
/* The same among the recorded modules. It reads none, so another thread may be unloading one. */
struct live_module *module_recorded_at(uintptr_t address);
/* Lets a forked child record the module without reading it: the fork may cut a dlclose short. */
void module_keep_for_children(const struct live_module *module);
/* As module_recorded_at, but also records a module that an ancestor kept. */
struct live_module *module_inherited_at(uintptr_t address);
/* Holds dlclose up, so that code of other threads may be read. False if one is under way. */
bool modules_hold(void);
void modules_release(void);
void modules_before_unload(void);
/* Returns how many recorded modules were gone already. */
uint32_t modules_after_unload(void);

extern HIDDEN uint64_t module_changes;

/* Changes when a recorded module is unloaded or comes back. */
static inline uint64_t modules_version(void)
{
    return LOAD(module_changes);
}

/* While true, an address may pass to another module at any moment. */
static inline bool modules_unloading(void)
{
    return LOAD(wiped->unloading);
}

#endif
