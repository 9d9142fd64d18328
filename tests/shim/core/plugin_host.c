/*
 * Loads each library in turn with RTLD_LOCAL, calls its `run` twice and unloads it. Notes at how
 * many addresses it found them.
 */
#include "testing.h"

#include <dlfcn.h>

LEAF(after)

static void use(const char *path)
{
    static int (*previous)(void);
    static int addresses;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library || !puts(dlerror()));
    int (*run)(void) = (int (*)(void))dlsym(library, "run");
    note("addresses", addresses += run != previous);
    previous = run;
    for (int i = 0; i < 2; i++)
        printf("%d\n", run());
    REQUIRE(dlclose(library) == 0 && !dlerror());
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        use(argv[i]);
    after();
    return 0;
}
