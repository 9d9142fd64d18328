/* Chunks of timeline items, and lock-free stacks of them. */
#ifndef SHIM_FEATURES_TIMELINE_CHUNKS_H
#define SHIM_FEATURES_TIMELINE_CHUNKS_H

#include "format/timeline.h"
#include "shim/os/system.h"

/* NULL unless an option asked for a timeline: a trace callback alone leaves none in the profile. */
extern struct timeline_process *timeline_file;

void chunks_start(struct timeline_process *file);

/* The top chunk's address, packed with a count of changes against the ABA problem. */
struct chunk_stack {
    uint64_t word;
};

void chunk_stack_push(struct chunk_stack *stack, struct timeline_chunk *chunk);
struct timeline_chunk *chunk_stack_pop(struct chunk_stack *stack);
bool chunk_stack_is_empty(const struct chunk_stack *stack);

/* A new chunk, in the profile or in private memory. NULL without memory. */
struct timeline_chunk *chunk_create(bool in_file);

static inline void chunk_empty(struct timeline_chunk *chunk, uint64_t resets)
{
    PUBLISH(chunk->count, 0);
    PUBLISH(chunk->resets, resets);
}

ALWAYS_INLINE void chunk_add(struct timeline_chunk *chunk, struct timeline_item item)
{
    uint32_t count = chunk->count;
    chunk->items[count] = item;
    PUBLISH(chunk->count, count + 1);
}

#endif
