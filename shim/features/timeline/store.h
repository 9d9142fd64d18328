/*
 * The store of the timeline's items. Each chunk holds one priority, so at the cap the shortest
 * calls are evicted a chunk at a time, and no thread waits for another. Only full chunks count
 * against the cap; the reader cuts what is left over.
 */
#ifndef SHIM_FEATURES_TIMELINE_STORE_H
#define SHIM_FEATURES_TIMELINE_STORE_H

#include "shim/features/timeline/chunks.h"

/* One thread's chunks that are not yet full. */
struct store_writer {
    /* Calls of any priority. Choosing a chunk by the call's length would stall each exit. */
    struct timeline_chunk *unsorted;
    uint64_t floor_ticks; /* A shorter call would be evicted at once. */
    struct timeline_chunk *filling[TIMELINE_PRIORITIES];
    uint64_t resets;
};

void store_start(uint64_t resets);
/* Forgets what was kept before this reset. */
void store_follow_reset(struct store_writer *writer, uint64_t resets);
struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned priority);

/* Makes room in `unsorted`. Calls are sorted by priority only once the cap has been reached. */
void store_renew_unsorted(struct store_writer *writer);

/* A call that was open when the floor rose may have children that were kept. */
ALWAYS_INLINE bool store_wants(unsigned priority, uint64_t start)
{
    return priority >= LOAD(timeline_file->floor) || start < LOAD(timeline_file->floor_raised_at);
}

ALWAYS_INLINE void store_add(struct store_writer *writer, unsigned priority,
                             struct timeline_item item)
{
    if (!store_wants(priority, item.start))
        return;
    struct timeline_chunk *chunk = writer->filling[priority];
    if (unlikely(!chunk || chunk->count == TIMELINE_CHUNK_ITEMS))
        chunk = store_next_chunk(writer, priority);
    if (likely(chunk))
        chunk_add(chunk, item);
}

#endif
