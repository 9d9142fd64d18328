#include "shim/features/timeline/store.h"

#include "shim/os/clock.h"
#include "shim/os/text.h"

/* At the cap the backlog is sorted this many chunks at a time, so that no call sees a long pause.
 */
enum {
    SORTED_AT_ONCE = 64
};

static struct {
    struct pile full[TIMELINE_RANKS], backlog, spare;
    int64_t full_chunks, room;
    uint64_t resets;
    bool is_sorting; /* The cap has been reached: nothing more joins the backlog. */
} store;

void store_start(uint64_t resets)
{
    memset(&store, 0, sizeof store);
    store.room = (int64_t)(timeline_file->max_events / TIMELINE_CHUNK_ITEMS + 1);
    store.resets = resets;
}

static bool is_at_cap(void)
{
    return LOAD(store.full_chunks) >= LOAD(store.room);
}

static void put_full(struct pile *pile, struct timeline_chunk *chunk)
{
    pile_push(pile, chunk);
    __atomic_fetch_add(&store.full_chunks, 1, __ATOMIC_RELAXED);
}

static struct timeline_chunk *take_full(struct pile *pile)
{
    struct timeline_chunk *chunk = pile_pop(pile);
    if (chunk)
        __atomic_fetch_sub(&store.full_chunks, 1, __ATOMIC_RELAXED);
    return chunk;
}

/* A full disk lowers the cap. */
static struct timeline_chunk *unused_chunk(void)
{
    struct timeline_chunk *chunk = pile_pop(&store.spare);
    if (!chunk && !(chunk = chunk_create(true)) && !is_at_cap())
        PUBLISH(store.room, LOAD(store.full_chunks));
    return chunk;
}

static struct timeline_chunk *evict_shortest(void)
{
    for (unsigned rank = 0; rank < TIMELINE_RANKS; rank++) {
        struct timeline_chunk *chunk = take_full(&store.full[rank]);
        if (!chunk)
            continue;
        uint64_t floor = LOAD(timeline_file->floor);
        if (floor <= rank)
            PUBLISH(timeline_file->floor_raised_at, clock_ticks());
        while (floor <= rank && !SWAP_IF(timeline_file->floor, floor, rank + 1))
            ;
        return chunk;
    }
    return NULL;
}

/* Nothing gives way while something shorter may be in the backlog. */
static struct timeline_chunk *find_room(void)
{
    if (!pile_is_empty(&store.backlog))
        return unused_chunk();
    struct timeline_chunk *chunk =
        LOAD(store.full_chunks) > LOAD(store.room) ? NULL : unused_chunk();
    return chunk ? chunk : evict_shortest();
}

static struct timeline_chunk *chunk_with_room(struct store_writer *writer, unsigned rank)
{
    struct timeline_chunk *chunk = writer->filling[rank];
    if (likely(chunk && chunk->count < TIMELINE_CHUNK_ITEMS))
        return chunk;
    writer->filling[rank] = NULL; /* First, as a signal handler may jump out of this hook. */
    if (chunk)
        put_full(&store.full[rank], chunk);
    chunk = find_room();
    if (chunk)
        chunk_empty(chunk, writer->resets);
    writer->filling[rank] = chunk;
    return chunk;
}

/* A kill in between leaves some calls twice, and readers merge those. */
static void sort_out(struct store_writer *writer, struct timeline_chunk *calls)
{
    for (uint32_t i = 0; calls->resets == writer->resets && i < calls->count; i++) {
        const struct timeline_item *call = &calls->items[i];
        unsigned rank = timeline_rank(call->head & TIMELINE_PAYLOAD);
        struct timeline_chunk *chunk =
            store_wants(rank, call->start) ? chunk_with_room(writer, rank) : NULL;
        if (chunk)
            chunk_add(chunk, *call);
    }
    chunk_empty(calls, writer->resets);
}

static void work_off_backlog(struct store_writer *writer)
{
    struct timeline_chunk *calls;
    if (!LOAD(store.is_sorting))
        PUBLISH(store.is_sorting, true);
    for (int i = 0; i < SORTED_AT_ONCE && (calls = take_full(&store.backlog)); i++) {
        sort_out(writer, calls);
        pile_push(&store.spare, calls);
    }
}

struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned rank)
{
    if (is_at_cap())
        work_off_backlog(writer);
    return chunk_with_room(writer, rank);
}

void store_renew_unsorted(struct store_writer *writer)
{
    struct timeline_chunk *full = writer->unsorted;
    bool can_wait = !is_at_cap() && !LOAD(store.is_sorting);
    struct timeline_chunk *fresh = !full || can_wait ? unused_chunk() : NULL;
    if (fresh) {
        chunk_empty(fresh, writer->resets);
        writer->unsorted = fresh;
        if (full)
            put_full(&store.backlog, full);
    } else if (full) {
        work_off_backlog(writer);
        sort_out(writer, full);
    }
    writer->floor_ticks = timeline_rank_ticks((unsigned)LOAD(timeline_file->floor));
}

static void spare_all(struct pile *pile)
{
    for (struct timeline_chunk *chunk; (chunk = take_full(pile));)
        pile_push(&store.spare, chunk);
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
    spare_all(&store.backlog);
    for (unsigned rank = 0; rank < TIMELINE_RANKS; rank++)
        spare_all(&store.full[rank]);
    PUBLISH(store.is_sorting, false);
    PUBLISH(timeline_file->floor, 0);
}
