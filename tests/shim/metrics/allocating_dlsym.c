/* A dlsym that allocates, as glibc's did before 2.34, and keeps a block for later. */
#include "known.h"

#include <dlfcn.h>

static char *kept;

void *dlsym(void *handle, const char *name)
{
    if (!kept) {
        kept = calloc(1, 32);
        REQUIRE(kept && kept[31] == 0);
        strcpy(kept, "kept");
        char *volatile passing = realloc(malloc(10), 20);
        REQUIRE(passing);
        free(passing);
    }
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real(handle, name);
}

__attribute__((destructor)) static void release(void)
{
    kept = realloc(kept, 5000);
    puts(kept);
    free(kept);
}
