/*
 * The program has an instrumented heap of its own, with no realloc. No hook uses it: the
 * program prints how often it was called.
 *
 * flags: -fno-builtin
 * tree:
 *   main
 *     work x100
 *       malloc x100
 *       free x100
 */
#include "testing.h"

static _Alignas(16) char heap[1 << 22];
static size_t used;
static volatile int uses;

NOINLINE void *malloc(size_t size)
{
    uses++;
    used += (size + 15) / 16 * 16;
    return used <= sizeof heap ? heap + used - (size + 15) / 16 * 16 : NULL;
}

NOINLINE void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

NOINLINE void free(void *block)
{
    uses++;
    REQUIRE(!block || ((char *)block >= heap && (char *)block < heap + sizeof heap));
}

/* A library that is loaded before the program starts, as for sampling, may allocate. */
static UNTRACED __attribute__((constructor)) void start_counting(void)
{
    uses = 0;
}

static void work(void)
{
    void *volatile block = malloc(100);
    free(block);
}

int main(void)
{
    for (int i = 0; i < 100; i++)
        work();
    char text[32];
    int length = snprintf(text, sizeof text, "%d\n", uses);
    return write(STDOUT_FILENO, text, length) != length;
}
