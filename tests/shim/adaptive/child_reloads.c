/*
 * Calls one library often, and forks. The child loads another in its place, and prints whether that
 * got the same address.
 */
#include "testing.h"

#include <dlfcn.h>

static UNTRACED void *call(void *library, int times)
{
    REQUIRE(library);
    void *run = dlsym(library, "run");
    for (int i = 0; i < times; i++)
        ((int (*)(void))run)();
    return run;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    void *library = dlopen(argv[1], RTLD_NOW), *first = call(library, 5000);
    pid_t child = fork();
    if (child) {
        await_success(child);
        return 0;
    }
    REQUIRE(dlclose(library) == 0);
    printf("%d\n", call(dlopen(argv[2], RTLD_NOW), 10) == first);
    return 0;
}
