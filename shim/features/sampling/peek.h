/* Reading the program's memory at addresses that may be wrong. Never faults, and needs no file. */
#ifndef SHIM_FEATURES_SAMPLING_PEEK_H
#define SHIM_FEATURES_SAMPLING_PEEK_H

#include "shim/os/system.h"

enum {
    PEEK_BLOCK = 4096 /* No page is smaller. */
};

/* Remembers the last block that it read, so it serves one sample only. */
struct peeker {
    uintptr_t block;
    /* PEEK_BLOCK bytes, if the memory is another thread's, which may unmap it at any time. */
    unsigned char *copy;
};

bool peek(struct peeker *peeker, uintptr_t address, void *bytes, size_t size);

#endif
