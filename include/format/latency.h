/* Histogram buckets for call durations: eight per doubling, so a midpoint is within 6.25%. */
#ifndef FORMAT_LATENCY_H
#define FORMAT_LATENCY_H

#include <stdint.h>

enum {
    LATENCY_STEPS = 8,
    LATENCY_BUCKETS = 62 * LATENCY_STEPS
};

static inline uint32_t latency_bucket(uint64_t ns)
{
    if (ns < LATENCY_STEPS)
        return (uint32_t)ns;
    uint32_t shift = 60 - (uint32_t)__builtin_clzll(ns);
    return shift * LATENCY_STEPS + (uint32_t)(ns >> shift);
}

static inline uint64_t latency_midpoint(uint32_t bucket)
{
    if (bucket < LATENCY_STEPS)
        return bucket;
    uint32_t shift = bucket / LATENCY_STEPS - 1;
    return ((uint64_t)(LATENCY_STEPS + bucket % LATENCY_STEPS) << shift) + ((1ULL << shift) >> 1);
}

#endif
