/* check SIZE INPUT: SIZE rounds of about a millisecond, in three stages. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The work of a round in percent: in the smallest test, and in the others. */
#define SMALLEST_WORK 100
#define OTHERS_WORK 100

#define STAGE(name, steps)                                                \
    __attribute__((noinline)) static uint64_t name(uint64_t x, long work) \
    {                                                                     \
        for (long i = 0; i < (steps)*work; i++)                           \
            x = (x ^ x >> 29) * 0x9e3779b97f4a7c15U;                      \
        return x;                                                         \
    }

STAGE(load, 1000)
STAGE(parse, 2500)
STAGE(emit, 1500)

int main(int argc, char **argv)
{
    FILE *input = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!input)
        return 1;
    uint64_t state = (uint64_t)fgetc(input);
    fclose(input);
    long size = strtol(argv[1], NULL, 10);
    const long works[] = {OTHERS_WORK, SMALLEST_WORK};
    long work = works[size == 8];
    for (long round = 0; round < size; round++)
        state = emit(parse(load(state, work), work), work);
    return state == 0;
}
