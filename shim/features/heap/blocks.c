#include "shim/features/heap/blocks.h"

#include "internal/allocations.h"
#include "shim/file/arena.h"
#include "shim/os/system.h"

/*
 * Linear probing, in many small tables: one large table would stop every thread while it grew, and
 * need its memory twice. Each grows by a quarter when 3/4 full, so a block takes 21 to 27 bytes.
 */
enum {
    TABLE_BITS = 6,
    FIRST_SLOTS = 64
};

_Static_assert(sizeof(struct block) == 16, "the memory for each block is published");

static struct block_table {
    struct block *slots;
    uint32_t size, used;
} tables[1 << TABLE_BITS];

bool treeprof_private_tracks_all;
uint8_t treeprof_private_tracked[TRACKED_SLOTS];

/* Blocks within 64 bytes of each other share a hash, and thus mostly a cache line. */
static uint64_t hash_of(uintptr_t address)
{
    return ((address & BLOCK_ADDRESS_MASK) >> 6) * 0x9e3779b97f4a7c15;
}

static struct block_table *table_of(uintptr_t address)
{
    return &tables[hash_of(address) >> (64 - TABLE_BITS)];
}

static uint32_t home_of(const struct block_table *table, uintptr_t address)
{
    return (uint32_t)((hash_of(address) << TABLE_BITS >> 32) * table->size >> 32);
}

static uint32_t after(const struct block_table *table, uint32_t slot)
{
    return slot + 1 == table->size ? 0 : slot + 1;
}

/* The address's entry, or the empty slot where it belongs. */
static struct block *probe(const struct block_table *table, uintptr_t address)
{
    uint32_t slot = home_of(table, address);
    while (table->slots[slot].address && table->slots[slot].address != address)
        slot = after(table, slot);
    return &table->slots[slot];
}

static size_t bytes_of(uint32_t slots)
{
    return slots * sizeof(struct block);
}

static NEVER_INLINE bool grow(struct block_table *table)
{
    const uint32_t per_page = MIN_PAGE_SIZE / sizeof(struct block);
    uint32_t size = table->size + table->size / 4;
    size = !size ? FIRST_SLOTS : (size + per_page - 1) / per_page * per_page;
    ptrdiff_t added = (ptrdiff_t)bytes_of(size - table->size);
    if (!arena_charge(added, ARENA_NORMAL))
        return false;
    struct block_table larger = {system_map(bytes_of(size)), size, table->used};
    if (!larger.slots) {
        arena_charge(-added, ARENA_NORMAL);
        return false;
    }
    for (uint32_t slot = 0; slot < table->size; slot++)
        if (table->slots[slot].address)
            *probe(&larger, table->slots[slot].address) = table->slots[slot];
    if (table->slots)
        system_unmap(table->slots, bytes_of(table->size));
    *table = larger;
    return true;
}

/* A count that has reached its maximum stays there. */
static void count_tracked(uintptr_t address, int change)
{
    uint8_t *count = &treeprof_private_tracked[tracked_slot(address)];
    if (!treeprof_private_tracks_all && *count < UINT8_MAX)
        __atomic_store_n(count, *count + change, __ATOMIC_RELAXED);
}

void blocks_prefetch(uintptr_t address)
{
    const struct block_table *table = table_of(address);
    __builtin_prefetch((void *)((uintptr_t)table->slots + bytes_of(home_of(table, address))), 1);
}

bool blocks_add(struct block block, struct block *stale)
{
    struct block_table *table = table_of(block.address);
    if (table->used >= table->size / 4 * 3 && !grow(table))
        return false;
    struct block *entry = probe(table, block.address);
    *stale = *entry;
    *entry = block;
    if (!stale->address) {
        table->used++;
        count_tracked(block.address, 1);
    }
    return true;
}

struct block *blocks_find(uintptr_t address)
{
    const struct block_table *table = table_of(address);
    struct block *entry = table->used ? probe(table, address & BLOCK_ADDRESS_MASK) : NULL;
    return entry && entry->address ? entry : NULL;
}

/* Later entries move back into the hole, so that a long run leaves no tombstones. */
void blocks_remove(struct block *entry)
{
    struct block_table *table = table_of(entry->address);
    count_tracked(entry->address, -1);
    uint32_t hole = (uint32_t)(entry - table->slots);
    for (uint32_t slot = after(table, hole); table->slots[slot].address;
         slot = after(table, slot)) {
        uint32_t home = home_of(table, table->slots[slot].address);
        bool home_is_past_hole =
            hole < slot ? home > hole && home <= slot : home > hole || home <= slot;
        if (!home_is_past_hole) {
            table->slots[hole] = table->slots[slot];
            hole = slot;
        }
    }
    table->slots[hole] = (struct block){0};
    table->used--;
}

void blocks_each(void (*visit)(const struct block *block))
{
    for (const struct block_table *table = tables; table < tables + (1 << TABLE_BITS); table++)
        for (uint32_t slot = 0; slot < table->size; slot++)
            if (table->slots[slot].address)
                visit(&table->slots[slot]);
}

void blocks_clear(bool charged)
{
    for (struct block_table *table = tables; table < tables + (1 << TABLE_BITS); table++) {
        if (charged)
            arena_charge(-(ptrdiff_t)bytes_of(table->size), ARENA_NORMAL);
        /* A fork may have caught another thread as it replaced the table, so a child leaks it. */
        if (charged && table->slots)
            system_unmap(table->slots, bytes_of(table->size));
        *table = (struct block_table){0};
    }
    for (uint32_t slot = 0; slot < TRACKED_SLOTS; slot++)
        if (treeprof_private_tracked[slot]) /* Pages that were never used stay untouched. */
            treeprof_private_tracked[slot] = 0;
}
