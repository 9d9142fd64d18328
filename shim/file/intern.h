/* Strings in the profile file: each is stored once per process. */
#ifndef SHIM_FILE_INTERN_H
#define SHIM_FILE_INTERN_H

#include "shim/file/arena.h"
#include "shim/os/system.h"

bool intern_start(void);
/* NULL without memory. Without a slab, takes the memory from the reserve. */
struct live_string *intern_bytes(struct slab *slab, const void *bytes, size_t length);
struct live_string *intern_text(struct slab *slab, const char *text);

static inline const char *string_bytes(const struct live_string *string)
{
    return (const char *)(string + 1);
}

ALWAYS_INLINE uint32_t string_hash_step(uint32_t hash, char byte)
{
    return hash * 33 + (unsigned char)byte;
}

ALWAYS_INLINE uint32_t string_hash(const char *bytes, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = string_hash_step(hash, bytes[i]);
    return hash;
}

ALWAYS_INLINE bool string_is(const struct live_string *string, const char *bytes, size_t length)
{
    if (string->length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (string_bytes(string)[i] != bytes[i])
            return false;
    return true;
}

#endif
