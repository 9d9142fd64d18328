#include "shim/features/timeline/store.h"

#include "shim/os/clock.h"
#include "shim/os/text.h"

/* The backlog of unsorted chunks is sorted this many at a time, to keep pauses short. */
enum {
    SORTED_AT_ONCE = 64
};

static struct {
    struct chunk_stack full[TIMELINE_PRIORITIES], backlog, spare;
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

static void put_full(struct chunk_stack *stack, struct timeline_chunk *chunk)
{
    chunk_stack_push(stack, chunk);
    __atomic_fetch_add(&store.full_chunks, 1, __ATOMIC_RELAXED);
}

static struct timeline_chunk *take_full(struct chunk_stack *stack)
{
    struct timeline_chunk *chunk = chunk_stack_pop(stack);
    if (chunk)
        __atomic_fetch_sub(&store.full_chunks, 1, __ATOMIC_RELAXED);
    return chunk;
}

/* A full disk lowers the cap. */
static struct timeline_chunk *unused_chunk(void)
{
    struct timeline_chunk *chunk = chunk_stack_pop(&store.spare);
    if (!chunk && !(chunk = chunk_create(true)) && !is_at_cap())
        PUBLISH(store.room, LOAD(store.full_chunks));
    return chunk;
}

static struct timeline_chunk *evict_shortest(void)
{
    for (unsigned priority = 0; priority < TIMELINE_PRIORITIES; priority++) {
        struct timeline_chunk *chunk = take_full(&store.full[priority]);
        if (!chunk)
            continue;
        uint64_t floor = LOAD(timeline_file->floor);
        if (floor <= priority)
            PUBLISH(timeline_file->floor_raised_at, clock_ticks());
        while (floor <= priority && !SWAP_IF(timeline_file->floor, floor, priority + 1))
            ;
        return chunk;
    }
    return NULL;
}

/* Evicts nothing while the backlog may still hold shorter calls. */
static struct timeline_chunk *find_room(void)
{
    if (!chunk_stack_is_empty(&store.backlog))
        return unused_chunk();
    struct timeline_chunk *chunk =
        LOAD(store.full_chunks) > LOAD(store.room) ? NULL : unused_chunk();
    return chunk ? chunk : evict_shortest();
}

static struct timeline_chunk *chunk_with_room(struct store_writer *writer, unsigned priority)
{
    struct timeline_chunk *chunk = writer->filling[priority];
    if (likely(chunk && chunk->count < TIMELINE_CHUNK_ITEMS))
        return chunk;
    writer->filling[priority] = NULL; /* First, as a signal handler may jump out of this hook. */
    if (chunk)
        put_full(&store.full[priority], chunk);
    chunk = find_room();
    if (chunk)
        chunk_empty(chunk, writer->resets);
    writer->filling[priority] = chunk;
    return chunk;
}

/* A kill during this leaves some calls twice, and readers merge those. */
static void sort_chunk(struct store_writer *writer, struct timeline_chunk *calls)
{
    for (uint32_t i = 0; calls->resets == writer->resets && i < calls->count; i++) {
        const struct timeline_item *call = &calls->items[i];
        unsigned priority = timeline_priority(call->head & TIMELINE_PAYLOAD);
        struct timeline_chunk *chunk =
            store_wants(priority, call->start) ? chunk_with_room(writer, priority) : NULL;
        if (chunk)
            chunk_add(chunk, *call);
    }
    chunk_empty(calls, writer->resets);
}

static void sort_backlog(struct store_writer *writer)
{
    struct timeline_chunk *calls;
    if (!LOAD(store.is_sorting))
        PUBLISH(store.is_sorting, true);
    for (int i = 0; i < SORTED_AT_ONCE && (calls = take_full(&store.backlog)); i++) {
        sort_chunk(writer, calls);
        chunk_stack_push(&store.spare, calls);
    }
}

struct timeline_chunk *store_next_chunk(struct store_writer *writer, unsigned priority)
{
    if (is_at_cap())
        sort_backlog(writer);
    return chunk_with_room(writer, priority);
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
        sort_backlog(writer);
        sort_chunk(writer, full);
    }
    writer->floor_ticks = timeline_priority_ticks((unsigned)LOAD(timeline_file->floor));
}

static void release_all(struct chunk_stack *stack)
{
    for (struct timeline_chunk *chunk; (chunk = take_full(stack));)
        chunk_stack_push(&store.spare, chunk);
}

void store_follow_reset(struct store_writer *writer, uint64_t resets)
{
    writer->resets = resets;
    writer->floor_ticks = 0;
    if (writer->unsorted)
        chunk_empty(writer->unsorted, resets);
    for (unsigned priority = 0; priority < TIMELINE_PRIORITIES; priority++)
        if (writer->filling[priority])
            chunk_empty(writer->filling[priority], resets);

    uint64_t seen = LOAD(store.resets);
    if (seen >= resets || !SWAP_IF(store.resets, seen, resets))
        return;
    release_all(&store.backlog);
    for (unsigned priority = 0; priority < TIMELINE_PRIORITIES; priority++)
        release_all(&store.full[priority]);
    PUBLISH(store.is_sorting, false);
    PUBLISH(timeline_file->floor, 0);
}
