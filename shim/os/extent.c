#include "shim/os/extent.h"

#include "shim/os/text.h"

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
    USUAL_ENCODINGS = 0x3b031b01,
    /* The address of a pointer, as an offset from here. */
    INDIRECT_BY_4_BYTES = 0x9b,
    INDIRECT_BY_8_BYTES = 0x9c
};

struct description {
    uint32_t length, common;
    int32_t start;
    uint32_t size;
};

static const struct description *describe(uintptr_t address)
{
    struct dl_find_object object;
    const struct search_table *table =
        _dl_find_object((void *)address, &object) == 0 ? object.dlfo_eh_frame : 0;
    if (!table || table->encodings != USUAL_ENCODINGS || !table->count)
        return NULL;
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
        return NULL;
    return description;
}

struct extent function_extent(uintptr_t address)
{
    const struct description *description = describe(address);
    if (!description)
        return (struct extent){0};
    uintptr_t start = (uintptr_t)&description->start + description->start;
    return (struct extent){start, start + description->size};
}

uintptr_t function_personality(uintptr_t address)
{
    enum {
        BEFORE_AUGMENTATION = 9, /* The common entry's length, id and version. */
        NUMBERS_BEFORE_PERSONALITY = 4
    };
    const struct description *description = describe(address);
    if (!description)
        return 0;
    const char *augmentation =
        (const char *)&description->common - description->common + BEFORE_AUGMENTATION;
    if (!text_after(augmentation, "zP"))
        return 0;
    const uint8_t *at = (const uint8_t *)augmentation + strlen(augmentation) + 1;
    for (int numbers = 0; numbers < NUMBERS_BEFORE_PERSONALITY; at++)
        numbers += !(*at & 0x80);
    if (*at != INDIRECT_BY_4_BYTES && *at != INDIRECT_BY_8_BYTES)
        return 0;
    int32_t offset; /* Also the low half of the longer form. */
    memcpy(&offset, ++at, sizeof offset);
    return *(const uintptr_t *)(at + offset);
}
