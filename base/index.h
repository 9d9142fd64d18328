/* A hash index over items that live in the caller's array: it stores only their numbers. */
#ifndef BASE_INDEX_H
#define BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty index. */
struct index {
    struct index_slot {
        uint32_t hash, item_plus_one;
    } * slots;
    uint32_t mask, count;
};

#define INDEX_NONE UINT32_MAX

typedef bool index_matches(const void *context, uint32_t item);

/* The item with this hash that `matches` accepts, or INDEX_NONE. */
uint32_t index_find(const struct index *index, uint64_t hash, index_matches *matches,
                    const void *context);
void index_add(struct index *index, uint64_t hash, uint32_t item);
void index_free(struct index *index); /* Leaves it empty. */

uint64_t hash_mix(uint64_t hash, uint64_t value);
uint64_t hash_bytes(const void *bytes, size_t length);

#endif
