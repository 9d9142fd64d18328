/* Built as a library, and with HOST as the program that loads it. */
#include "testing.h"

#ifdef HOST
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(argv[argc - 1], RTLD_NOW);
        REQUIRE(library);
        void (*run)(void) = (void (*)(void))dlsym(library, "plugin_run");
        run();
        run();
        dlclose(library);
    }
    return 0;
}
#else
LEAF(plugin_step)

void plugin_run(void)
{
    plugin_step();
}
#endif
