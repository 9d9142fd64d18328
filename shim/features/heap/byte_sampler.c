/*
 * A thread's allocated bytes are cut into windows of one interval, and one random byte of each is
 * sampled. Every byte thus has the same chance, whatever the program's rhythm, and the estimates
 * are unbiased. Exponential gaps would need floating point, and vary more.
 */
#include "shim/features/heap/byte_sampler.h"

#include "shim/os/clock.h"

static uint64_t interval;

static THREAD_LOCAL uint64_t random_state; /* 0 until the thread's first allocation. */
static THREAD_LOCAL uint64_t place;        /* Of the next sampled byte, in its window. */

void byte_sampler_start(uint64_t bytes)
{
    interval = bytes;
    random_state += random_state ? clock_ticks() : 0; /* A child must not repeat its parent. */
}

static uint64_t random_below(uint64_t limit)
{
    random_state += 0x9e3779b97f4a7c15;
    __uint128_t mixed = (__uint128_t)random_state * (random_state ^ 0xd6e8feb86659fd93);
    return (uint64_t)((__uint128_t)(uint64_t)(mixed >> 64 ^ mixed) * limit >> 64);
}

/* Begins a window at the next byte. The number of bytes before its sample. */
static int64_t begin_window(void)
{
    place = random_below(interval);
    return (int64_t)place;
}

bool byte_sampler_choose(struct block *block, int64_t *countdown)
{
    if (!interval) {
        *countdown = -1;
        return true;
    }
    if (!random_state) {
        random_state = (clock_ticks() ^ (uintptr_t)&random_state << 20) | 1;
        *countdown = begin_window() - (int64_t)block->size;
    }
    /* So large a block always has a sample, and can stand for itself. */
    if (block->size >= 2 * interval) {
        *countdown = begin_window();
        return true;
    }
    while (*countdown < 0) {
        int64_t rest_of_window = (int64_t)(interval - place);
        *countdown += rest_of_window + begin_window();
        block->samples += block->samples < MOST_SAMPLES; /* A signal handler may move `place`. */
    }
    uint64_t size = block->size;
    if (block->samples && size)
        block->extra_block = random_below(size) < block->samples * interval % size;
    return block->samples && size;
}

struct weight byte_sampler_weight(const struct block *block)
{
    uint64_t bytes = (uint64_t)block->samples * interval;
    return (struct weight){bytes, bytes / (uint64_t)block->size + (uint64_t)block->extra_block};
}
