/*
 * Calls one library often, and forks. The child loads another in its place, and prints whether that
 * got the same address.
 */
#include "testing.h"

#include <dlfcn.h>
#include <sys/mman.h>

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
    void *library = dlopen(argv[1], RTLD_NOW), *first = call(library, 400000);
    pid_t child = fork();
    if (child) {
        await_success(child);
        return 0;
    }
    /* Fills the holes that the fork has left, so that the library leaves one of just its size. */
    for (int i = 0; i < 64; i++)
        REQUIRE(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    REQUIRE(dlclose(library) == 0);
    printf("%d\n", call(dlopen(argv[2], RTLD_NOW), 10) == first);
    return 0;
}
