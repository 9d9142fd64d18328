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

#define BUSY(name, ms)              \
    static NOINLINE void name(void) \
    {                               \
        spin_ms(ms);                \
        END_OF_FRAME();             \
    }

#endif
