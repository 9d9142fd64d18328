/*
 * The timeline proper. Each chunk holds items of one rank, so at the cap the shortest calls give
 * way a chunk at a time: nothing is copied, and no thread waits for another. Only full chunks count
 * against the cap; the reader cuts what is left over.
 */
#ifndef SHIM_TIMELINE_STORE_H
#define SHIM_TIMELINE_STORE_H

#include "shim/timeline/chunks.h"

/* One thread's chunks that are not yet full. */
struct store_writer {
    /*
     * Calls of any rank, sorted a chunkful at a time. Choosing the chunk by the clock reading just
     * taken stalled each exit for about 9 ns.
     */
    struct timeline_chunk *unsorted;
    uint64_t floor_ticks; /* A shorter call would give way at once. */
    struct timeline_chunk *filling[TIMELINE_RANKS];
    uint64_t resets;
};

void store_start(uint64_t resets);
/* Forgets what was kept before this reset. */
void store_follow_reset(struct store_writer *writer, uint64_t resets);
struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned rank);

/* Empties the writer's unsorted chunk, or creates it. */
void store_sort(struct store_writer *writer);

ALWAYS_INLINE void store_add(struct store_writer *writer, unsigned rank, struct timeline_item item)
{
    if (rank < __atomic_load_n(&timeline_file->floor, __ATOMIC_RELAXED))
        return;
    struct timeline_chunk *chunk = writer->filling[rank];
    if (unlikely(!chunk || chunk->count == TIMELINE_CHUNK_ITEMS))
        chunk = store_next_chunk(writer, rank);
    if (likely(chunk))
        chunk_add(chunk, item);
}

#endif
