#ifndef SHIM_OS_CLOCK_H
#define SHIM_OS_CLOCK_H

#include "format/live.h"
#include "shim/os/system.h"

#include <time.h>

enum {
    COARSE_CPU_STEP_NS = 10000000 /* gVisor's, and the longest scheduler tick. */
};

struct clock {
    /* Between events that are closer than this, the thread is taken to have kept its CPU. */
    uint64_t gap_ticks;
    uint64_t ns_per_tick, ticks_per_ns; /* 32.32 fixed point: the shim uses no floating point. */
    enum live_clock kind;
    bool cpu_is_coarse; /* The CPU clocks move only on a tick, as under gVisor. */
};

extern HIDDEN struct clock tick_clock;

void clock_choose(void);
void clock_calibrate(struct live_process *process);
/* Measures the tick rate again whenever the run has doubled in length. */
void clock_refine(struct live_process *process, uint64_t now);

uint64_t clock_ns(clockid_t clock); /* 0 if it can't be read. */
uint64_t clock_thread_cpu_ns(uint32_t tid);

static inline uint64_t clock_ticks(void)
{
    return tick_clock.kind == LIVE_CLOCK_COUNTER ? read_counter() : clock_ns(CLOCK_MONOTONIC);
}

/* Whether clock_ticks_fast can be used. */
static inline bool clock_has_fast_read(void)
{
#if defined(__x86_64__)
    return true;
#else
    return tick_clock.kind == LIVE_CLOCK_COUNTER;
#endif
}

/* The same as clock_ticks. The compiler sees no call, so it saves no registers for one. */
ALWAYS_INLINE uint64_t clock_ticks_fast(void)
{
#if defined(__x86_64__)
    if (unlikely(tick_clock.kind != LIVE_CLOCK_COUNTER)) {
        uint64_t ns;
        __asm__ volatile("call clock_monotonic_saving_registers" : "=a"(ns) : : "rdx", "cc");
        return ns;
    }
#endif
    return read_counter();
}

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
    return (uint64_t)((__uint128_t)ticks * tick_clock.ns_per_tick >> 32);
}

static inline uint64_t ns_to_ticks(uint64_t ns)
{
    return (uint64_t)((__uint128_t)ns * tick_clock.ticks_per_ns >> 32);
}

#endif
