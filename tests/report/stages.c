/* Four stages of real work. -DPARSE=120 makes one of them 20% slower, with the same calls. */
#include <stdint.h>
#include <stdio.h>

#ifndef PARSE
#define PARSE 100
#endif

#define STAGE(name, steps)                                     \
    __attribute__((noinline)) static uint64_t name(uint64_t x) \
    {                                                          \
        for (long i = 0; i < (steps)*1000L; i++)               \
            x = (x ^ x >> 29) * 0x9e3779b97f4a7c15U;           \
        return x;                                              \
    }

STAGE(load, 60)
STAGE(parse, PARSE)
STAGE(optimise, 140)
STAGE(emit, 20)

int main(void)
{
    uint64_t state = 1;
    for (int file = 0; file < 200; file++)
        state = emit(optimise(parse(load(state))));
    printf("%d\n", (int)(state & 1));
    return 0;
}
