/* The traces that --slowest keeps. */
#ifndef SHIM_FEATURES_TIMELINE_SLOWEST_H
#define SHIM_FEATURES_TIMELINE_SLOWEST_H

#include "shim/features/timeline/capture.h"

extern struct capture_pool slowest_pool;

void slowest_start(uint64_t resets);
void slowest_follow_reset(uint64_t resets);
/* A check without the lock, which rejects most traces before slowest_offer. */
bool slowest_would_keep(uint64_t ticks);
/* Takes ownership of the chain. If too many traces are then held, evicts the fastest. */
void slowest_offer(struct timeline_chunk *chain, uint64_t ticks);

#endif
