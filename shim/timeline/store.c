#include "shim/timeline/store.h"

#include "shim/text.h"

static struct {
    struct pile full[TIMELINE_RANKS], spare;
    int64_t full_chunks, room;
    uint64_t resets;
} store;

void store_start(uint64_t resets)
{
    memset(&store, 0, sizeof store);
    store.room = (int64_t)(timeline_file->max_events / TIMELINE_CHUNK_ITEMS + 1);
    store.resets = resets;
}

static struct timeline_chunk *take_full(unsigned rank)
{
    struct timeline_chunk *chunk = pile_pop(&store.full[rank]);
    if (chunk)
        __atomic_fetch_sub(&store.full_chunks, 1, __ATOMIC_RELAXED);
    return chunk;
}

static struct timeline_chunk *evict_shortest(void)
{
    for (unsigned rank = 0; rank < TIMELINE_RANKS; rank++) {
        struct timeline_chunk *chunk = take_full(rank);
        if (!chunk)
            continue;
        uint64_t floor = LOAD(timeline_file->floor);
        while (floor <= rank && !SWAP_IF(timeline_file->floor, floor, rank + 1))
            ;
        return chunk;
    }
    return NULL;
}

/* A full disk acts as a lower cap. */
static struct timeline_chunk *find_room(void)
{
    struct timeline_chunk *chunk = NULL;
    if (LOAD(store.full_chunks) <= store.room) {
        chunk = pile_pop(&store.spare);
        chunk = chunk ? chunk : chunk_create(true);
    }
    return chunk ? chunk : evict_shortest();
}

struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned rank)
{
    struct timeline_chunk *full = writer->filling[rank];
    writer->filling[rank] = NULL; /* First, as a signal handler may jump out of this hook. */
    if (full) {
        pile_push(&store.full[rank], full);
        __atomic_fetch_add(&store.full_chunks, 1, __ATOMIC_RELAXED);
    }
    struct timeline_chunk *chunk = find_room();
    if (chunk)
        chunk_empty(chunk, writer->resets);
    writer->filling[rank] = chunk;
    return chunk;
}

void store_sort(struct store_writer *writer)
{
    struct timeline_chunk *chunk = writer->unsorted;
    if (!chunk && !(chunk = writer->unsorted = chunk_create(true)))
        return;
    for (uint32_t i = 0; i < chunk->count; i++)
        store_add(writer, timeline_rank(chunk->items[i].head & TIMELINE_PAYLOAD), chunk->items[i]);
    chunk_empty(chunk, writer->resets);
    writer->floor_ticks = timeline_rank_ticks((unsigned)LOAD(timeline_file->floor));
}

void store_follow_reset(struct store_writer *writer, uint64_t resets)
{
    writer->resets = resets;
    writer->floor_ticks = 0;
    if (writer->unsorted)
        chunk_empty(writer->unsorted, resets);
    for (unsigned rank = 0; rank < TIMELINE_RANKS; rank++)
        if (writer->filling[rank])
            chunk_empty(writer->filling[rank], resets);

    uint64_t seen = LOAD(store.resets);
    if (seen >= resets || !SWAP_IF(store.resets, seen, resets))
        return;
    for (unsigned rank = 0; rank < TIMELINE_RANKS; rank++)
        for (struct timeline_chunk *chunk; (chunk = take_full(rank));)
            pile_push(&store.spare, chunk);
    PUBLISH(timeline_file->floor, 0);
}
