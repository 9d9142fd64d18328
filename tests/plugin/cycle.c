/* With cycle_other.c: endless tail calls between `ping` and `pong`. Usage: cycle STEPS DETOUR */
#include "testing.h"

#include "plugin/cycle.h"

const char *detour;

#ifdef WEAK_DEFAULT
__attribute__((weak)) long pong(long left)
{
    return left;
}
#endif

#ifdef IFUNC
static long (*resolve(void))(long)
{
    return pong;
}
static long next(long left) __attribute__((ifunc("resolve")));
#else
#define next pong
#endif

NOINLINE long ping(long left)
{
    return left <= 0 ? 42 : next(left - 1);
}

NOINLINE long pass_on(long (*callee)(long), long value)
{
    return value < 0 ? 0 : callee(value);
}

int main(int argc, char **argv)
{
    detour = argv[argc - 1];
    printf("%ld\n", ping(number(argv[1])));
    return 0;
}
