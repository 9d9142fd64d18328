/* Prints how often the first call of a library's `pass_on` calls malloc. Usage: first_call LIB */
#include "testing.h"

#include <dlfcn.h>
#include <stdlib.h>

static volatile int allocations;

void *malloc(size_t size)
{
    allocations++;
    return aligned_alloc(16, size);
}

static long same(long value)
{
    return value;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    REQUIRE(library);
    long (*pass_on)(long (*)(long)) = (long (*)(long (*)(long)))dlsym(library, "pass_on");
    allocations = 0;
    REQUIRE(pass_on(same) == 1);
    printf("%d\n", allocations);
    return 0;
}
