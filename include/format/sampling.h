/*
 * Samples in the live file.
 *
 * A LIVE_NODE_SAMPLED node's address is that of the sampled instruction, or one byte before a
 * return address. Its tag is how far into the function that is, or 0 if unknown. Where allocations
 * are sampled, it has no times: alloc_bytes and alloc_count are what its samples stand for.
 */
#ifndef FORMAT_SAMPLING_H
#define FORMAT_SAMPLING_H

#include "format/live.h"

/*
 * A frame of a stack in which a thread was seen blocked. Only its owner may write a tree, so the
 * thread that watches it keeps these apart, newest first from live_tree.sampling. The file does
 * not store this record's size, so it cannot grow.
 */
struct live_blocked {
    LIVE_LINK(live_blocked) next;
    LIVE_LINK(live_blocked) caller; /* 0 for the outermost frame. */
    LIVE_LINK(live_node) below;     /* The node that the whole stack hangs below. */
    uint64_t key, tag;              /* Of a sampled node, or of the marker for a truncated stack. */
    LIVE_LINK(live_module) module;
    uint64_t samples, ticks;
    uint64_t resets; /* The figures count only while live_control.resets equals this. */
    LIVE_LINK(live_blocked) same_bucket;
};

#endif
