/* Functions that must not get hooks. */
#include "testing.h"

LEAF(leaf)

static volatile int is_supported = 1;

static NOINLINE int probe(void)
{
    return is_supported;
}

static int fast(void)
{
    return 7;
}

static int (*resolve(void))(void)
{
    return probe() ? fast : NULL;
}

int dispatched(void) __attribute__((ifunc("resolve")));

static UNTRACED NOINLINE void untraced(void)
{
    leaf();
}

#if defined(__x86_64__)
#define CLONED __attribute__((target_clones("avx2", "default")))

static __attribute__((naked, noinline)) int bare(int value)
{
    __asm__("lea 1(%rdi), %eax; ret");
}
#else
#define CLONED
#define bare(value) ((value) + 1)
#endif

CLONED int cloned(int value)
{
    return value * is_supported;
}

int main(void)
{
    untraced();
    REQUIRE(dispatched() == 7 && bare(is_supported) == 2 && cloned(3) == 3);
    return 0;
}
