/*
 * The timeline proper. Items are sorted into chunks of one rank, so at the cap the shortest calls
 * give way a chunk at a time, and no thread waits for another. Only full chunks count against the
 * cap; the reader cuts what is left over.
 */
#ifndef SHIM_FEATURES_TIMELINE_STORE_H
#define SHIM_FEATURES_TIMELINE_STORE_H

#include "shim/features/timeline/chunks.h"

/* One thread's chunks that are not yet full. */
struct store_writer {
    /* Calls of any rank. Choosing a chunk by the clock reading just taken would stall each exit. */
    struct timeline_chunk *unsorted;
    uint64_t floor_ticks; /* A shorter call would give way at once. */
    struct timeline_chunk *filling[TIMELINE_RANKS];
    uint64_t resets;
};

void store_start(uint64_t resets);
/* Forgets what was kept before this reset. */
void store_follow_reset(struct store_writer *writer, uint64_t resets);
struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned rank);

/* Makes room in `unsorted`. Calls are sorted by rank only once the cap has been reached. */
void store_renew_unsorted(struct store_writer *writer);

/* A call that was open when the floor rose may have children that were kept. */
ALWAYS_INLINE bool store_wants(unsigned rank, uint64_t start)
{
    return rank >= LOAD(timeline_file->floor) || start < LOAD(timeline_file->floor_raised_at);
}

ALWAYS_INLINE void store_add(struct store_writer *writer, unsigned rank, struct timeline_item item)
{
    if (!store_wants(rank, item.start))
        return;
    struct timeline_chunk *chunk = writer->filling[rank];
    if (unlikely(!chunk || chunk->count == TIMELINE_CHUNK_ITEMS))
        chunk = store_next_chunk(writer, rank);
    if (likely(chunk))
        chunk_add(chunk, item);
}

#endif
