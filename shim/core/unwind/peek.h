/* Reading the program's memory at addresses that may be wrong. Never faults, and needs no file. */
#ifndef SHIM_CORE_UNWIND_PEEK_H
#define SHIM_CORE_UNWIND_PEEK_H

#include "shim/os/system.h"

/* Caches the last page that it found readable, so use a new one for each sample. */
struct peeker {
    uintptr_t page;
    /* A buffer of MIN_PAGE_SIZE to read another thread's memory, which may be unmapped any time. */
    unsigned char *copy;
    uintptr_t safe_from, safe_size; /* A range that is known to be readable. */
};

bool peek(struct peeker *peeker, uintptr_t address, void *bytes, size_t size);

/* Whether a word at this address can be read directly. */
ALWAYS_INLINE bool peek_is_safe(const struct peeker *peeker, uintptr_t address)
{
    return address - peeker->safe_from < peeker->safe_size;
}

#endif
