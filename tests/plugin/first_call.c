/* Prints how many bytes the first call of a library's `pass_on` allocates. Usage: first_call LIB */
#include "testing.h"

#include <dlfcn.h>
#include <malloc.h>

static long same(long value)
{
    return value;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    REQUIRE(library);
    long (*pass_on)(long (*)(long)) = (long (*)(long (*)(long)))dlsym(library, "pass_on");
    size_t before = mallinfo2().uordblks;
    REQUIRE(pass_on(same) == 1);
    size_t after = mallinfo2().uordblks;
    printf("%zu\n", after - before);
    return 0;
}
