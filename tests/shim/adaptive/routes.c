/* Many routes through a few tiny functions, whose frames differ only in their return addresses. */
#include "testing.h"

enum {
    ROUTES = 400, /* More than the shim remembers. */
    LONGEST = 24, /* So is this. */
    ROUNDS = 100000
};

typedef void step(const unsigned char *route);

static step first, second, third, sized, arrive;
static step *const steps[] = {arrive, first, second, third, sized};
static void *volatile block;

#define STEP(name, number)                                \
    static NOINLINE void name(const unsigned char *route) \
    {                                                     \
        steps[*route](route + 1);                         \
        __asm__ volatile("" : : "r"(number) : "memory");  \
    }

STEP(first, 1)
STEP(second, 2)
STEP(third, 3)

/* Its frame's size differs from call to call, and stale return addresses lie inside it. */
static NOINLINE void sized(const unsigned char *route)
{
    static unsigned calls;
    block = __builtin_alloca(16 + calls++ % 3 * 32);
    steps[*route](route + 1);
    block = NULL;
}

LEAF(kept)

static NOINLINE void arrive(const unsigned char *route)
{
    if ((unsigned long)route % 2)
        kept();
    free(block = malloc(100));
    block = NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    unsigned long seed = number(argv[1]);
    static _Alignas(2) unsigned char routes[ROUTES][LONGEST + 1];
    for (int i = 0; i < ROUTES; i++)
        for (unsigned at = 0, length = i % 8 ? 2 + i % 3 : LONGEST - i % 16; at < length; at++)
            routes[i][at] = 1 + next_random(&seed) % (i % 5 ? 3 : 4);
    for (int i = 0; i < ROUNDS; i++) {
        unsigned choice = next_random(&seed);
        first(routes[choice / 4 % (choice % 4 ? 12 : ROUTES)]);
    }
    return 0;
}
