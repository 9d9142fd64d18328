/* Finding the functions that the shim wraps, and its own place on disk. */
#ifndef SHIM_OS_LOOKUP_H
#define SHIM_OS_LOOKUP_H

#include "shim/os/text.h"

#include <link.h>

/* The next definition after the shim's. `cache` starts as NULL. For functions that libc has. */
void *lookup_next(void **cache, const char *name);
/* Unlike dlsym, these never allocate, set dlerror or take the loader's main lock. */
void *lookup_in_vdso(const char *name);
void *lookup_in_module_of(uintptr_t address, const char *name);
void *lookup_in_later_modules(const char *name);
/* The entry in the dynamic symbol table of the module at this address, or NULL. */
const ElfW(Sym) * lookup_symbol_in(uintptr_t address, const char *name, uintptr_t *bias);
/* Whether the program's own file uses a symbol that it does not define. */
bool lookup_program_imports(const char *name);

/* Adds the path of a file that is installed relative to libtreeprof.so. */
void lookup_beside_shim(struct builder *path, const char *relative);

/* For wrappers: the function that ours hides. Look it up at load, as dlsym is not signal-safe. */
#define DECLARE_NEXT(name) static void *next_##name;
#define NEXT(name) lookup_next(&next_##name, #name)
#define PREPARE_NEXT(name) NEXT(name);

#endif
