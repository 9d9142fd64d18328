/*
 * A library that finds another through its own run path.
 */
#include "testing.h"

#include <dlfcn.h>

int run(void)
{
    void *library = dlopen("libneighbour.so", RTLD_NOW);
    REQUIRE(library);
    return 1 + ((int (*)(void))dlsym(library, "run"))();
}
