#include "base/index.h"

#include "base/memory.h"

#include <stdlib.h>

uint32_t index_find(const struct index *index, uint64_t hash, index_matches *matches,
                    const void *context)
{
    if (!index->slots)
        return INDEX_NONE;
    for (uint32_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        struct index_slot slot = index->slots[at];
        if (!slot.item_plus_one)
            return INDEX_NONE;
        if (slot.hash == (uint32_t)hash && matches(context, slot.item_plus_one - 1))
            return slot.item_plus_one - 1;
    }
}

static void place(struct index *index, struct index_slot slot)
{
    uint32_t at = slot.hash & index->mask;
    while (index->slots[at].item_plus_one)
        at = (at + 1) & index->mask;
    index->slots[at] = slot;
}

static void grow(struct index *index)
{
    struct index old = *index;
    index->mask = old.slots ? old.mask * 2 + 1 : 15;
    index->slots = allocate((size_t)index->mask + 1, sizeof *index->slots);
    for (size_t at = 0; old.slots && at <= old.mask; at++)
        if (old.slots[at].item_plus_one)
            place(index, old.slots[at]);
    free(old.slots);
}

void index_add(struct index *index, uint64_t hash, uint32_t item)
{
    if (index->count >= index->mask - index->mask / 3)
        grow(index);
    place(index, (struct index_slot){(uint32_t)hash, item + 1});
    index->count++;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}

uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    __uint128_t product = (__uint128_t)(hash ^ value ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t hash_bytes(const void *bytes, size_t length)
{
    uint64_t hash = hash_mix(0, length);
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at,
               length - at < sizeof word ? length - at : sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}
