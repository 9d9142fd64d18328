#ifndef SHIM_OS_EXTENT_H
#define SHIM_OS_EXTENT_H

#include <stdint.h>

struct extent {
    uintptr_t start, end;
};

/* The compiled function around an address, by its unwind data. All zeros if it has none. */
struct extent function_extent(uintptr_t address);
/* The routine that handles exceptions for that function, or 0. */
uintptr_t function_personality(uintptr_t address);

#endif
