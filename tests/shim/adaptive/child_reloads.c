/*
 * Calls one library often, and forks. The child loads another in its place, and prints whether that
 * got the same address.
 */
#include "testing.h"

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

static UNTRACED void *call(void *library, int times)
{
    REQUIRE(library);
    void *run = dlsym(library, "run");
    for (int i = 0; i < times; i++)
        ((int (*)(void))run)();
    return run;
}

/*
 * The kernel maps at the highest gap that fits. Huge-page alignment and the fork leave gaps of
 * random size, up to that of the parent's profile.
 */
static UNTRACED void fill_gaps_above(const void *address)
{
    for (size_t size = (size_t)1 << 30; size >= (size_t)getpagesize();) {
        void *filler = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(filler != MAP_FAILED);
        if ((uintptr_t)filler < (uintptr_t)address) {
            REQUIRE(munmap(filler, size) == 0);
            size /= 2;
        }
    }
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
    fill_gaps_above(first);
    REQUIRE(dlclose(library) == 0);
    printf("%d\n", call(dlopen(argv[2], RTLD_NOW), 10) == first);
    return 0;
}
