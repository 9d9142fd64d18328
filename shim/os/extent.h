/* Reads a module's unwind data, .eh_frame_hdr and .eh_frame, to find where functions lie. */
#ifndef SHIM_OS_EXTENT_H
#define SHIM_OS_EXTENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A frame description entry (FDE), and the start of the function that it describes. */
struct eh_frame_entry {
    uintptr_t address, function;
};

typedef bool memory_reader(void *context, uintptr_t address, void *bytes, size_t size);

/* The entry of the last function that starts at or before the address. All zeros if none does. */
struct eh_frame_entry eh_frame_search(uintptr_t address, memory_reader *read, void *context);

struct extent {
    uintptr_t start, end;
};

/* The compiled function around an address, by its unwind data. All zeros if it has none. */
struct extent function_extent(uintptr_t address);
/* The routine that handles exceptions for that function, or 0. */
uintptr_t function_personality(uintptr_t address);

#endif
