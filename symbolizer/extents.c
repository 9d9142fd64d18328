#include "symbolizer/extents.h"

#include <stdlib.h>

/* Ranges seldom nest, as with a second entry point in assembly, and never deeply. */
#define MOST_NESTED 16

void extents_add(struct extents *extents, uint64_t start, uint64_t end, uint32_t item)
{
    *ARRAY_ADD(extents->all) = (struct indexed_extent){start, end, item};
}

/* Of equal starts the earliest item sorts last, where a search meets it first. */
static int compare_extents(const void *left, const void *right)
{
    const struct indexed_extent *a = left;
    const struct indexed_extent *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->item < b->item) - (a->item > b->item);
}

void extents_sort(struct extents *extents)
{
    if (extents->all.count > 1)
        qsort(extents->all.items, extents->all.count, sizeof(struct indexed_extent),
              compare_extents);
}

const struct indexed_extent *extents_find(const struct extents *extents, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = extents->all.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (extents->all.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    for (uint32_t back = 1; back <= low && back <= MOST_NESTED; back++) {
        if (extent_holds(&extents->all.items[low - back], address))
            return &extents->all.items[low - back];
    }
    return NULL;
}

void extents_free(struct extents *extents)
{
    free(extents->all.items);
}
