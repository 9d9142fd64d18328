/* Two phases of equal length without hooks: one of tiny calls, and one of none. */
#include <stdio.h>
#include <stdlib.h>

#define STEP(value) ((value) = ((value) ^ (value) >> 13) * 0x9e3779b97f4a7c15UL + 1)
#define STEPS(value) (STEP(value), STEP(value), STEP(value), STEP(value))

__attribute__((noinline)) static unsigned long tiny(unsigned long value)
{
    return STEPS(value);
}

__attribute__((noinline)) static unsigned long with_calls(unsigned long value, long rounds)
{
    for (long i = 0; i < rounds; i++)
        value = tiny(value);
    return value;
}

/* Both are one chain of dependent steps, which hides the cost of a plain call. */
__attribute__((noinline)) static unsigned long without_calls(unsigned long value, long rounds)
{
    for (long i = 0; i < rounds; i++)
        STEPS(value);
    return value;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    unsigned long value = 1;
    for (int turn = 0; turn < 10; turn++)
        value = without_calls(with_calls(value, rounds), rounds);
    printf("%lu\n", value);
    return 0;
}
