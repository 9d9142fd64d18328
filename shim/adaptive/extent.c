#include "shim/adaptive/extent.h"

#include <dlfcn.h>

/* .eh_frame_hdr, in the encodings that every linker uses. */
struct search_table {
    uint32_t encodings;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, description;
    } entries[];
};

enum {
    USUAL_ENCODINGS = 0x3b031b01
};

struct description {
    uint32_t length, common;
    int32_t start;
    uint32_t size;
};

struct extent function_extent(uintptr_t address)
{
    struct dl_find_object object;
    const struct search_table *table =
        _dl_find_object((void *)address, &object) == 0 ? object.dlfo_eh_frame : 0;
    if (!table || table->encodings != USUAL_ENCODINGS || !table->count)
        return (struct extent){0};
    uint32_t low = 0;
    for (uint32_t high = table->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *((uintptr_t)table + table->entries[middle].start <= address ? &low : &high) = middle;
    }
    uintptr_t start = (uintptr_t)table + table->entries[low].start;
    const struct description *description =
        (const void *)((const char *)table + table->entries[low].description);
    if ((uintptr_t)&description->start + description->start != start ||
        address - start >= description->size)
        return (struct extent){0};
    return (struct extent){start, start + description->size};
}
