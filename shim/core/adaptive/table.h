/* A lock-free map from an address to a word, of fixed size. What is absent has the value 0. */
#ifndef SHIM_CORE_ADAPTIVE_TABLE_H
#define SHIM_CORE_ADAPTIVE_TABLE_H

#include "shim/os/system.h"

enum {
    TABLE_BITS = 17,
    TABLE_SLOTS = 1 << TABLE_BITS
};

struct address_table {
    struct table_slot {
        uintptr_t address;
        uint64_t value;
    } slots[TABLE_SLOTS];
    uint32_t count;
};

/* Neighbours in the code stay neighbours here, which touches few pages and cache lines. */
ALWAYS_INLINE uintptr_t table_home(uintptr_t address)
{
    return (address >> 3) + (address >> 20) * 0x9e37;
}

ALWAYS_INLINE uint64_t table_get(const struct address_table *table, uintptr_t address)
{
    for (uintptr_t at = table_home(address);; at++) {
        const struct table_slot *slot = &table->slots[at % TABLE_SLOTS];
        uintptr_t found = __atomic_load_n(&slot->address, __ATOMIC_RELAXED);
        if (found == address)
            return __atomic_load_n(&slot->value, __ATOMIC_RELAXED);
        if (!found)
            return 0;
    }
}

/* Where the address's value is kept. NULL if the table is full. */
static inline uint64_t *table_place(struct address_table *table, uintptr_t address)
{
    for (uintptr_t at = table_home(address);; at++) {
        struct table_slot *slot = &table->slots[at % TABLE_SLOTS];
        uintptr_t found = LOAD(slot->address);
        if (!found && LOAD(table->count) >= TABLE_SLOTS / 2)
            return NULL;
        if (!found && SWAP_IF(slot->address, found, address)) {
            __atomic_fetch_add(&table->count, 1, __ATOMIC_RELAXED);
            return &slot->value;
        }
        if (found == address)
            return &slot->value;
    }
}

#endif
