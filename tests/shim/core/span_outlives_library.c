/* A library begins a span and is unloaded. Then the program forks, and the child inherits it. */
#include "testing.h"
#include "treeprof.h"

#ifdef LIBRARY
UNTRACED treeprof_span begin(void)
{
    return TREEPROF_BEGIN("from library");
}
#else
#include <dlfcn.h>

LEAF(in_child)

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    void *library = dlopen(arguments[1], RTLD_NOW);
    treeprof_span span = ((treeprof_span(*)(void))dlsym(library, "begin"))();
    dlclose(library);
    pid_t child = fork();
    if (child == 0)
        in_child();
    else
        await_success(child);
    TREEPROF_END(&span);
    return 0;
}
#endif
