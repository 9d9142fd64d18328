/* One trace's items in their own chain of chunks, which is kept, delivered or freed as a whole. */
#ifndef SHIM_FEATURES_TIMELINE_CAPTURE_H
#define SHIM_FEATURES_TIMELINE_CAPTURE_H

#include "shim/features/timeline/chunks.h"

struct capture_pool {
    struct chunk_stack spare;
    uint64_t used;
    /* A trace grows while fewer than `common_room` chunks are in use, or it has under `share`. */
    uint64_t common_room, share;
    bool in_file;
};

struct capture {
    struct capture_pool *pool; /* NULL outside a trace. */
    struct timeline_chunk *first, *last;
    uint64_t chunks, lost_calls, resets;
    unsigned floor;
};

/* For `traces` that are to be held at once. */
struct capture_pool capture_pool(uint64_t max_events, uint64_t traces, bool in_file);
void capture_pool_release(struct capture_pool *pool, struct timeline_chunk *chain);

/* Adds a chunk, or else evicts the trace's shortest calls. */
void capture_add_slow(struct capture *capture, unsigned priority, struct timeline_item item);

ALWAYS_INLINE void capture_add(struct capture *capture, unsigned priority,
                               struct timeline_item item)
{
    struct timeline_chunk *last = capture->last;
    if (likely(priority >= capture->floor && last && last->count < TIMELINE_CHUNK_ITEMS))
        chunk_add(last, item);
    else
        capture_add_slow(capture, priority, item);
}

/* Ends the capture, and leaves its chain to the caller. */
struct timeline_chunk *capture_finish(struct capture *capture);
void capture_discard(struct capture *capture);

#endif
