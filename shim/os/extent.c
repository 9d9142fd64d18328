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

/* The start of .eh_frame_hdr. A table of `count` rows follows, sorted by address. */
struct header {
    uint32_t encodings; /* Every linker uses USUAL_ENCODINGS. */
    int32_t frames;
    uint32_t count;
};

struct row {
    int32_t function, description; /* Offsets from the header. */
};

struct eh_frame_entry eh_frame_search(uintptr_t address, memory_reader *read, void *context)
{
    struct eh_frame_entry found = {0};
    struct dl_find_object object;
    struct header header;
    uintptr_t base =
        _dl_find_object((void *)address, &object) == 0 ? (uintptr_t)object.dlfo_eh_frame : 0;
    if (!base || !read(context, base, &header, sizeof header) ||
        header.encodings != USUAL_ENCODINGS)
        return found;
    for (uint32_t low = 0, high = header.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        struct row row;
        if (!read(context, base + sizeof header + middle * sizeof row, &row, sizeof row))
            return (struct eh_frame_entry){0};
        if (base + row.function <= address) {
            found = (struct eh_frame_entry){base + row.description, base + row.function};
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}

static bool read_directly(void *context, uintptr_t address, void *bytes, size_t size)
{
    (void)context;
    return memcpy(bytes, (const void *)address, size);
}

static const struct description *describe(uintptr_t address)
{
    struct eh_frame_entry entry = eh_frame_search(address, read_directly, NULL);
    const struct description *description = (const void *)entry.address;
    if (!description || (uintptr_t)&description->start + description->start != entry.function ||
        address - entry.function >= description->size)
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
