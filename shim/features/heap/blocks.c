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
    FIRST_SLOTS = 64,
    SIZE_BITS = 43
};

/* Only the table packs blocks: reading a word just after writing part of it stalls a processor. */
struct entry {
    uint64_t address : 48, origin : 2, samples : 2, extra_block : 1, size_high : SIZE_BITS - 32;
    uint32_t size_low, holder;
};

_Static_assert(sizeof(struct entry) == 16, "the memory for each block is published");

static struct block_table {
    struct entry *slots;
    uint32_t size, used;
} tables[1 << TABLE_BITS];

bool treeprof_private_tracks_all;
uint8_t treeprof_private_tracked[TRACKED_SLOTS];

static struct entry packed(const struct block *block)
{
    return (struct entry){.address = block->address,
                          .origin = block->origin,
                          .samples = block->samples,
                          .extra_block = block->extra_block,
                          .size_high = block->size >> 32,
                          .size_low = (uint32_t)block->size,
                          .holder = block->holder};
}

static void unpack(const struct entry *entry, struct block *block)
{
    *block = (struct block){.address = entry->address,
                            .size = (uint64_t)entry->size_high << 32 | entry->size_low,
                            .holder = entry->holder,
                            .origin = entry->origin,
                            .samples = entry->samples,
                            .extra_block = entry->extra_block};
}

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
ALWAYS_INLINE struct entry *probe(const struct block_table *table, uintptr_t address)
{
    uint32_t slot = home_of(table, address);
    while (table->slots[slot].address && table->slots[slot].address != address)
        slot = after(table, slot);
    return &table->slots[slot];
}

static size_t bytes_of(uint32_t slots)
{
    return slots * sizeof(struct entry);
}

static NEVER_INLINE bool grow(struct block_table *table)
{
    const uint32_t per_page = MIN_PAGE_SIZE / sizeof(struct entry);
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

bool blocks_add(const struct block *block, struct block *stale)
{
    struct block_table *table = table_of(block->address);
    if (block->size >> SIZE_BITS || (table->used >= table->size / 4 * 3 && !grow(table)))
        return false;
    struct entry *entry = probe(table, block->address);
    stale->address = 0;
    if (unlikely(entry->address)) {
        unpack(entry, stale);
    } else {
        table->used++;
        count_tracked(block->address, 1);
    }
    *entry = packed(block);
    return true;
}

ALWAYS_INLINE struct entry *find(uintptr_t address, struct block *block)
{
    const struct block_table *table = table_of(address);
    struct entry *entry = table->used ? probe(table, address & BLOCK_ADDRESS_MASK) : NULL;
    if (!entry || !entry->address)
        return NULL;
    unpack(entry, block);
    return entry;
}

bool blocks_find(uintptr_t address, struct block *block)
{
    return find(address, block);
}

/* Later entries move back into the hole, so that a long run leaves no tombstones. */
bool blocks_take(uintptr_t address, struct block *block)
{
    const struct entry *entry = find(address, block);
    if (!entry)
        return false;
    struct block_table *table = table_of(address);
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
    table->slots[hole] = (struct entry){0};
    table->used--;
    return true;
}

void blocks_each(void (*visit)(const struct block *block))
{
    for (const struct block_table *table = tables; table < tables + (1 << TABLE_BITS); table++)
        for (uint32_t slot = 0; slot < table->size; slot++) {
            struct block block;
            unpack(&table->slots[slot], &block);
            if (block.address)
                visit(&block);
        }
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
