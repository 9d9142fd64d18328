/* The clock of a live file. Whoever commands a running program must read the same one. */
#ifndef FORMAT_CLOCK_H
#define FORMAT_CLOCK_H

#include <stdint.h>

enum live_clock {
    LIVE_CLOCK_MONOTONIC, /* A tick is a nanosecond of CLOCK_MONOTONIC. */
    LIVE_CLOCK_COUNTER    /* The TSC, or aarch64's virtual counter. */
};

#if defined(__x86_64__)
static inline uint64_t read_counter(void)
{
    return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
static inline uint64_t read_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#else
#error "treeprof runs on x86-64 and aarch64"
#endif

#endif
