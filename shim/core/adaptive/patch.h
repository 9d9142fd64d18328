/*
 * Changes a call of a hook in the program's code, by one byte, so that no thread ever sees half an
 * instruction. What can't be proved to be this function's hook is left alone.
 */
#ifndef SHIM_CORE_ADAPTIVE_PATCH_H
#define SHIM_CORE_ADAPTIVE_PATCH_H

#include <stdint.h>

enum patch_kind {
    PATCH_COUNT_ENTRY,
    PATCH_REMOVE_ENTRY,
    PATCH_REMOVE_EXIT,
    PATCH_REMOVE_OWN_EXIT /* Of a function that is inlined nowhere, which takes less searching. */
};

/*
 * `site` is the address that the hook returns to, or the function's own if it jumped to the exit
 * hook. A negative errno if code can't be changed at all.
 */
long patch_site(uintptr_t function, uintptr_t site, enum patch_kind kind);

#endif
