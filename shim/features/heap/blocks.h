/* The live blocks, by address. They are kept apart from the blocks, whose layout never changes. */
#ifndef SHIM_FEATURES_HEAP_BLOCKS_H
#define SHIM_FEATURES_HEAP_BLOCKS_H

#include <stdbool.h>
#include <stdint.h>

/* Whose code called the allocator. */
enum block_origin {
    ORIGIN_PROGRAM,
    ORIGIN_RUNTIME,
    ORIGIN_LOADER
};

#define BLOCK_ADDRESS_MASK ((1ULL << 48) - 1) /* Higher bits are tags. */

enum {
    MOST_SAMPLES = 3 /* A block of less than two intervals touches three windows at most. */
};

struct block {
    uintptr_t address; /* 0 for no block. */
    uint64_t size;
    uint32_t holder; /* Its place in the file, counted in holders. */
    enum block_origin origin;
    uint32_t samples;     /* How many sampled bytes it has; 0 if it stands for itself. */
    uint32_t extra_block; /* 1 if the number of blocks that it stands for is rounded up. */
};

/* Starts to fetch the block's entry, which pays on a large heap. Only this needs no lock. */
void blocks_prefetch(uintptr_t address);
/*
 * False at the memory limit, or for 8 TiB or more. `stale` gets a block that had this address, if
 * its free was missed.
 */
bool blocks_add(const struct block *block, struct block *stale);
/* Both are false if the address is unknown. The second also removes the block. */
bool blocks_find(uintptr_t address, struct block *block);
bool blocks_take(uintptr_t address, struct block *block);
/* Calls back for each block. The callback must not change the table. */
void blocks_each(void (*visit)(const struct block *block));
/* `charged` is false after a fork, when the table counted against the parent's limit. */
void blocks_clear(bool charged);

#endif
