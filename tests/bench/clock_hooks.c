/* The floor for a profiler that times every call: hooks that only read the clock. */
#include <time.h>

static __thread unsigned long last __attribute__((tls_model("initial-exec"), used));

static inline unsigned long read_ticks(void)
{
#if defined(MONOTONIC)
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000UL + now.tv_nsec;
#elif defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    unsigned long ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)function, (void)call_site;
    last = read_ticks();
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    (void)function, (void)call_site;
    last = read_ticks();
}
