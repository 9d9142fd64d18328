#include "shim/os/extent.h"

#include "shim/os/text.h"

#include <dlfcn.h>

enum {
    USUAL_ENCODINGS = 0x3b031b01,
    /* The address of a pointer, as an offset from here. */
    INDIRECT_BY_4_BYTES = 0x9b,
    INDIRECT_BY_8_BYTES = 0x9c
};

/* The start of a frame description entry (FDE), which covers one function. */
struct description {
    uint32_t length, common;
    int32_t start;
    uint32_t size;
};

const struct eh_frame_header *eh_frame_header_of(uintptr_t address)
{
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? object.dlfo_eh_frame : NULL;
}

bool eh_frame_header_is_usable(const struct eh_frame_header *header)
{
    return header->encodings == USUAL_ENCODINGS && header->count;
}

static const struct description *describe(uintptr_t address)
{
    const struct eh_frame_header *header = eh_frame_header_of(address);
    if (!header || !eh_frame_header_is_usable(header))
        return NULL;
    const struct {
        int32_t start, description; /* Offsets from the header. */
    } *table = (const void *)(header + 1);
    uint32_t low = 0;
    for (uint32_t high = header->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *((uintptr_t)header + table[middle].start <= address ? &low : &high) = middle;
    }
    uintptr_t start = (uintptr_t)header + table[low].start;
    const struct description *description =
        (const void *)((const char *)header + table[low].description);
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
