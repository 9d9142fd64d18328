/* The functions that forward.S calls before it jumps to the one that they return. */
#ifndef SHIM_ENTRY_FORWARD_H
#define SHIM_ENTRY_FORWARD_H

#include <stdint.h>

#define BEFORE(name)                                                                           \
    void *before_##name(const void *first, const void *second, uintptr_t sp, uintptr_t pc);    \
    void *before_##name(                                                                       \
        const void *first __attribute__((unused)), const void *second __attribute__((unused)), \
        uintptr_t sp __attribute__((unused)), uintptr_t pc __attribute__((unused)))

#endif
