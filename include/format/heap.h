/* What each call path holds of the heap. docs/format-live.md describes it. */
#ifndef FORMAT_HEAP_H
#define FORMAT_HEAP_H

#include "format/live.h"

/*
 * The blocks that one node allocated. Any thread may free them, so unlike the node it is written
 * under the heap's lock, and is not cleared by a reset: it counts only while `resets` is current.
 */
struct live_holder {
    uint64_t live_bytes, live_count;
    /*
     * Copying every path's figures at each new peak would be far too slow. Instead, a holder saves
     * live_bytes when it first changes after a peak, and notes which peak that was by its size.
     */
    uint64_t saved_bytes, saved_at_peak;
    uint64_t temporary_count;
    uint64_t runtime_bytes; /* Taken out of live_bytes at exit. */
    uint64_t resets;
    union {
        LIVE_LINK(live_holder) merged_into; /* Its thread has ended, and it only counts blocks. */
        LIVE_LINK(live_holder) next_spare;
    };
};

/* `peak` is live_process.heap_peak, of which a snapshot may have an older value. */
static inline uint64_t holder_peak_bytes(const struct live_holder *holder, uint64_t peak)
{
    return holder->saved_at_peak >= peak ? holder->saved_bytes : holder->live_bytes;
}

#endif
