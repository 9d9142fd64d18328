/* Address ranges, each standing for an item of the caller's. */
#ifndef SYMBOLIZER_EXTENTS_H
#define SYMBOLIZER_EXTENTS_H

#include "base/memory.h"

#include <stdbool.h>

struct indexed_extent {
    uint64_t start, end;
    uint32_t item;
};

/* All zeros is empty. */
struct extents {
    ARRAY(struct indexed_extent) all;
};

void extents_add(struct extents *extents, uint64_t start, uint64_t end, uint32_t item);
void extents_sort(struct extents *extents);
/* After sorting: the extent that holds the address and starts nearest to it, or NULL. */
const struct indexed_extent *extents_find(const struct extents *extents, uint64_t address);
void extents_free(struct extents *extents);

static inline bool extent_holds(const struct indexed_extent *extent, uint64_t address)
{
    return extent->start <= address && address < extent->end;
}

#endif
