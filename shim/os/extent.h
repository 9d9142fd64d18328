/* Reads a module's unwind data, .eh_frame_hdr and .eh_frame, to find where functions lie. */
#ifndef SHIM_OS_EXTENT_H
#define SHIM_OS_EXTENT_H

#include <stdbool.h>
#include <stdint.h>

/* The start of .eh_frame_hdr. A table of `count` functions follows, sorted by address. */
struct eh_frame_header {
    uint32_t encodings;
    int32_t frames;
    uint32_t count;
};

/* The header of the module around an address, or NULL. */
const struct eh_frame_header *eh_frame_header_of(uintptr_t address);
/* Whether it has a table, in the encodings that every linker uses. */
bool eh_frame_header_is_usable(const struct eh_frame_header *header);

struct extent {
    uintptr_t start, end;
};

/* The compiled function around an address, by its unwind data. All zeros if it has none. */
struct extent function_extent(uintptr_t address);
/* The routine that handles exceptions for that function, or 0. */
uintptr_t function_personality(uintptr_t address);

#endif
