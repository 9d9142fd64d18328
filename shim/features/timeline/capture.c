#include "shim/features/timeline/capture.h"

struct capture_pool capture_pool(uint64_t max_events, uint64_t traces, bool in_file)
{
    /* A quarter is reserved, so that later traces keep their longest calls after a huge one. */
    uint64_t room = max_events / TIMELINE_CHUNK_ITEMS;
    uint64_t reserve = traces > 1 ? room / 4 : 0;
    return (struct capture_pool){
        .common_room = room - reserve + traces, .share = reserve / traces + 1, .in_file = in_file};
}

void capture_pool_release(struct capture_pool *pool, struct timeline_chunk *chain)
{
    while (chain) {
        struct timeline_chunk *chunk = chain;
        chain = chunk->chain;
        PUBLISH(chunk->count, 0);
        chunk_stack_push(&pool->spare, chunk);
        __atomic_fetch_sub(&pool->used, 1, __ATOMIC_RELAXED);
    }
}

static bool grow(struct capture *capture)
{
    struct capture_pool *pool = capture->pool;
    if (capture->chunks >= pool->share && LOAD(pool->used) >= pool->common_room)
        return false;
    struct timeline_chunk *chunk = chunk_stack_pop(&pool->spare);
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

/* Text has the priority of the item before it. */
static unsigned priority_of(const struct timeline_item *item, unsigned before)
{
    if (timeline_kind(item) == TIMELINE_TEXT)
        return before;
    if (timeline_kind(item) == TIMELINE_CALL)
        return timeline_priority(item->head & TIMELINE_PAYLOAD);
    return timeline_mark_priority(item);
}

/* What an eviction keeps: items above this priority, and the first `quota` items at it. */
struct eviction {
    unsigned priority;
    uint64_t quota;
};

static struct eviction plan_eviction(const struct capture *capture)
{
    uint32_t counts[TIMELINE_PRIORITIES] = {0};
    unsigned priority = 0;
    for (const struct timeline_chunk *chunk = capture->first; chunk; chunk = chunk->chain) {
        for (uint32_t i = 0; i < chunk->count; i++) {
            priority = priority_of(&chunk->items[i], priority);
            counts[priority]++;
        }
    }
    struct eviction plan = {TIMELINE_PRIORITIES - 1, capture->chunks * TIMELINE_CHUNK_ITEMS / 2};
    while (plan.priority > 0 && counts[plan.priority] <= plan.quota)
        plan.quota -= counts[plan.priority--];
    return plan;
}

/* A kill during this leaves an empty slot or a second copy, which readers skip. */
static void overwrite(struct timeline_item *slot, struct timeline_item item)
{
    uint64_t head = item.head;
    PUBLISH(slot->head, 0);
    IN_ORDER();
    item.head = 0;
    *slot = item;
    PUBLISH(slot->head, head);
}

static void evict_half(struct capture *capture)
{
    struct eviction plan = plan_eviction(capture);
    struct timeline_chunk *into = capture->first;
    uint32_t filled = 0;
    unsigned priority = 0;
    capture->chunks = 1;
    for (struct timeline_chunk *chunk = capture->first; chunk; chunk = chunk->chain) {
        for (uint32_t i = 0; i < chunk->count; i++) {
            priority = priority_of(&chunk->items[i], priority);
            if (priority < plan.priority || (priority == plan.priority && plan.quota == 0)) {
                capture->lost_calls += timeline_kind(&chunk->items[i]) == TIMELINE_CALL;
                continue;
            }
            plan.quota -= priority == plan.priority;
            overwrite(&into->items[filled++], chunk->items[i]);
            if (filled == TIMELINE_CHUNK_ITEMS) { /* There is a next chunk: half is evicted. */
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
    if (capture->floor <= plan.priority)
        capture->floor =
            plan.priority < TIMELINE_PRIORITIES - 1 ? plan.priority + 1 : plan.priority;
    capture_pool_release(capture->pool, freed);
}

void capture_add_slow(struct capture *capture, unsigned priority, struct timeline_item item)
{
    if (priority >= capture->floor && !grow(capture) && capture->first)
        evict_half(capture);
    if (priority >= capture->floor && capture->last)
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
    capture_pool_release(pool, capture_finish(capture));
}
