/* A test program with several scenarios runs the one that its first argument names. */
#ifndef SCENARIOS_H
#define SCENARIOS_H

#include "testing.h"

#define SCENARIO(name)                 \
    if (strcmp(argv[1], #name) == 0) { \
        name();                        \
        END_OF_FRAME();                \
        return 0;                      \
    }

/* Keeps the call before it from becoming a jump, and so its caller on the stack. */
#define END_OF_FRAME() __asm__ volatile("")

/* Uses this much CPU time, nearly all of it in the kernel. `zeros` is /dev/zero. */
HELPER void read_zeros_ms(int zeros, long duration)
{
    static char buffer[1 << 20];
    for (long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + duration * 1000000;
         read_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
        REQUIRE(read(zeros, buffer, sizeof buffer) > 0);
}

#define BUSY(name, ms)              \
    static NOINLINE void name(void) \
    {                               \
        spin_ms(ms);                \
        END_OF_FRAME();             \
    }

#endif
