#include "shim/features/timeline/slowest.h"

#include "shim/file/arena.h"
#include "shim/os/private.h"

enum {
    LOCK_TIMEOUT_MS = 100
};

struct kept_trace {
    uint64_t ticks;
    struct timeline_chunk *chain;
};

struct capture_pool slowest_pool;

static struct kept_traces {
    struct kept_trace *heap; /* The fastest is first. */
    uint64_t count, room, resets;
    uint64_t least_ticks; /* A shorter trace is rejected. */
    uint32_t lock;
} kept;

void slowest_start(uint64_t resets)
{
    uint64_t room = timeline_file->slowest;
    kept =
        (struct kept_traces){.heap = private_allocate(room * sizeof *kept.heap), .resets = resets};
    kept.room = kept.heap ? room : 0;
    slowest_pool = capture_pool(timeline_file->max_events, room + 1, true);
}

static void forget_before(uint64_t resets)
{
    if (kept.resets >= resets)
        return;
    kept.resets = resets;
    while (kept.count)
        capture_pool_release(&slowest_pool, kept.heap[--kept.count].chain);
    PUBLISH(kept.least_ticks, 0);
}

void slowest_follow_reset(uint64_t resets)
{
    if (LOAD(kept.resets) >= resets || !lock_within(&kept.lock, LOCK_TIMEOUT_MS))
        return;
    forget_before(resets);
    unlock(&kept.lock);
}

bool slowest_would_keep(uint64_t ticks)
{
    return kept.room && ticks >= LOAD(kept.least_ticks);
}

static void insert(struct kept_trace trace)
{
    uint64_t at = kept.count++;
    for (; at > 0 && kept.heap[(at - 1) / 2].ticks > trace.ticks; at = (at - 1) / 2)
        kept.heap[at] = kept.heap[(at - 1) / 2];
    kept.heap[at] = trace;
}

static void replace_fastest(struct kept_trace trace)
{
    uint64_t at = 0;
    for (uint64_t child = 1; child < kept.count; at = child, child = 2 * at + 1) {
        child += child + 1 < kept.count && kept.heap[child + 1].ticks < kept.heap[child].ticks;
        if (kept.heap[child].ticks >= trace.ticks)
            break;
        kept.heap[at] = kept.heap[child];
    }
    kept.heap[at] = trace;
}

/* Returns the chain that was rejected or evicted, or NULL. */
static struct timeline_chunk *admit(struct kept_trace trace)
{
    forget_before(trace.chain->resets);
    if (trace.chain->resets != kept.resets || trace.ticks < kept.least_ticks)
        return trace.chain;
    struct timeline_chunk *evicted = NULL;
    if (kept.count < kept.room) {
        insert(trace);
    } else {
        evicted = kept.heap[0].chain;
        replace_fastest(trace);
    }
    if (kept.count == kept.room)
        PUBLISH(kept.least_ticks, kept.heap[0].ticks + 1);
    return evicted;
}

void slowest_offer(struct timeline_chunk *chain, uint64_t ticks)
{
    if (chain && lock_within(&kept.lock, LOCK_TIMEOUT_MS)) {
        chain = admit((struct kept_trace){ticks, chain});
        unlock(&kept.lock);
    }
    capture_pool_release(&slowest_pool, chain);
}
