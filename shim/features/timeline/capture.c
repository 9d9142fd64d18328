#include "shim/features/timeline/capture.h"

struct capture_pool capture_pool(uint64_t max_events, uint64_t traces, bool in_file)
{
    /* A quarter is held back, so that one huge trace leaves the later ones their outline. */
    uint64_t room = max_events / TIMELINE_CHUNK_ITEMS;
    uint64_t reserve = traces > 1 ? room / 4 : 0;
    return (struct capture_pool){
        .common_room = room - reserve + traces, .share = reserve / traces + 1, .in_file = in_file};
}

void capture_pool_take_back(struct capture_pool *pool, struct timeline_chunk *chain)
{
    while (chain) {
        struct timeline_chunk *chunk = chain;
        chain = chunk->chain;
        PUBLISH(chunk->count, 0);
        pile_push(&pool->spare, chunk);
        __atomic_fetch_sub(&pool->used, 1, __ATOMIC_RELAXED);
    }
}

static bool grow(struct capture *capture)
{
    struct capture_pool *pool = capture->pool;
    if (capture->chunks >= pool->share && LOAD(pool->used) >= pool->common_room)
        return false;
    struct timeline_chunk *chunk = pile_pop(&pool->spare);
    if (!chunk && !(chunk = chunk_create(pool->in_file)))
        return false;
    __atomic_fetch_add(&pool->used, 1, __ATOMIC_RELAXED);
    chunk_empty(chunk, capture->resets);
    chunk->holds_trace = true;
    PUBLISH(chunk->chain, NULL);
    *(capture->last ? &capture->last->chain : &capture->first) = chunk;
    capture->last = chunk;
    capture->chunks++;
    return true;
}

/* Text has the rank of the item before it. */
static unsigned rank_of(const struct timeline_item *item, unsigned before)
{
    if (timeline_kind(item) == TIMELINE_TEXT)
        return before;
    if (timeline_kind(item) == TIMELINE_CALL)
        return timeline_rank(item->head & TIMELINE_PAYLOAD);
    return timeline_mark_rank(item);
}

/* Half the room goes to the ranks above `rank`, and to the first `quota` items of that one. */
struct cut {
    unsigned rank;
    uint64_t quota;
};

static struct cut choose_cut(const struct capture *capture)
{
    uint32_t counts[TIMELINE_RANKS] = {0};
    unsigned rank = 0;
    for (const struct timeline_chunk *chunk = capture->first; chunk; chunk = chunk->chain) {
        for (uint32_t i = 0; i < chunk->count; i++) {
            rank = rank_of(&chunk->items[i], rank);
            counts[rank]++;
        }
    }
    struct cut cut = {TIMELINE_RANKS - 1, capture->chunks * TIMELINE_CHUNK_ITEMS / 2};
    while (cut.rank > 0 && counts[cut.rank] <= cut.quota)
        cut.quota -= counts[cut.rank--];
    return cut;
}

/* A kill in between leaves an empty slot or a second copy, which readers skip. */
static void overwrite(struct timeline_item *slot, struct timeline_item item)
{
    uint64_t head = item.head;
    PUBLISH(slot->head, 0);
    IN_ORDER();
    item.head = 0;
    *slot = item;
    PUBLISH(slot->head, head);
}

static void thin_out(struct capture *capture)
{
    struct cut cut = choose_cut(capture);
    struct timeline_chunk *into = capture->first;
    uint32_t filled = 0;
    unsigned rank = 0;
    capture->chunks = 1;
    for (struct timeline_chunk *chunk = capture->first; chunk; chunk = chunk->chain) {
        for (uint32_t i = 0; i < chunk->count; i++) {
            rank = rank_of(&chunk->items[i], rank);
            if (rank < cut.rank || (rank == cut.rank && cut.quota == 0)) {
                capture->lost_calls += timeline_kind(&chunk->items[i]) == TIMELINE_CALL;
                continue;
            }
            cut.quota -= rank == cut.rank;
            overwrite(&into->items[filled++], chunk->items[i]);
            if (filled == TIMELINE_CHUNK_ITEMS) { /* Never the last chunk: half of all goes. */
                into = into->chain;
                filled = 0;
                capture->chunks++;
            }
        }
    }
    struct timeline_chunk *freed = into->chain;
    PUBLISH(into->count, filled);
    into->chain = NULL;
    capture->last = into;
    if (capture->floor <= cut.rank)
        capture->floor = cut.rank < TIMELINE_RANKS - 1 ? cut.rank + 1 : cut.rank;
    capture_pool_take_back(capture->pool, freed);
}

void capture_add_slowly(struct capture *capture, unsigned rank, struct timeline_item item)
{
    if (rank >= capture->floor && !grow(capture) && capture->first)
        thin_out(capture);
    if (rank >= capture->floor && capture->last)
        chunk_add(capture->last, item);
    else
        capture->lost_calls += timeline_kind(&item) == TIMELINE_CALL;
}

struct timeline_chunk *capture_finish(struct capture *capture)
{
    struct timeline_chunk *chain = capture->first;
    *capture = (struct capture){0};
    return chain;
}

void capture_discard(struct capture *capture)
{
    struct capture_pool *pool = capture->pool;
    capture_pool_take_back(pool, capture_finish(capture));
}
