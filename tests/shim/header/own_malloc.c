/* An annotated allocator with a lock, first called before any constructor has found the shim. */
#include "treeprof.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char heap[1 << 22];
static size_t used;
static bool locked;

void *malloc(size_t size)
{
    if (locked)
        abort();
    locked = true;
    TREEPROF_SPAN("allocate");
    char *block = heap + used;
    used += (size + 15) / 16 * 16;
    locked = false;
    return block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

void free(void *block)
{
    (void)block;
}

static void *volatile early_block;

static void early(void)
{
    early_block = malloc(1);
    errno = EDOM;
}

__attribute__((section(".preinit_array"), used)) static void (*const run_early)(void) = early;

int main(void)
{
    TREEPROF_SPAN("main");
    int kept = errno == EDOM;
    early_block = malloc(1);
    printf("errno kept %d, dlerror %s\n", kept, dlerror() ? "set" : "clear");
    return 0;
}
