/* --heap-interval: which blocks are tracked, and what each then stands for. */
#ifndef SHIM_FEATURES_HEAP_BYTE_SAMPLER_H
#define SHIM_FEATURES_HEAP_BYTE_SAMPLER_H

#include "shim/features/heap/blocks.h"

struct weight {
    uint64_t bytes, count;
};

/* The mean number of bytes between samples, or 0 to track every block. */
void byte_sampler_start(uint64_t bytes);

/*
 * Decides on a block that has made `countdown` negative, and renews that. True if the block is to
 * be tracked.
 */
bool byte_sampler_choose(struct block *block, int64_t *countdown);

struct weight byte_sampler_weight(const struct block *block);

static inline struct weight block_weight(const struct block *block)
{
    return block->samples ? byte_sampler_weight(block) : (struct weight){block->size, 1};
}

#endif
