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

struct block {
    __uint128_t address : 48;    /* 0 for no block. */
    __uint128_t origin : 2;      /* enum block_origin */
    __uint128_t samples : 2;     /* How many sampled bytes it has; 0 if it stands for itself. */
    __uint128_t extra_block : 1; /* The number of blocks that it stands for is rounded up. */
    __uint128_t size : 43;
    __uint128_t holder : 32; /* Its place in the file, counted in holders. */
};

/* Starts to fetch the block's entry. Unlike the rest, it needs no lock. */
void blocks_prefetch(uintptr_t address);
/* False at the memory limit. `stale` gets a block that had this address, if its free was missed. */
bool blocks_add(struct block block, struct block *stale);
/* NULL if it is unknown. Valid until the next change. */
struct block *blocks_find(uintptr_t address);
void blocks_remove(struct block *entry);
/* Calls back for each block. The callback must not change the table. */
void blocks_each(void (*visit)(const struct block *block));
/* `charged` is false after a fork, when the table counted against the parent's limit. */
void blocks_clear(bool charged);

#endif
