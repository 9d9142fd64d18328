/* round_trips traces|libraries COUNT: prints the nanoseconds that each takes. */
#include "testing.h"
#include "treeprof.h"

#include <dlfcn.h>

LEAF(step)

static NOINLINE void request(void)
{
    for (int i = 0; i < 10; i++)
        step();
}

static void ignore(const struct treeprof_trace *trace, void *context)
{
    (void)trace, (void)context;
}

static void use_library(long index)
{
    char path[64];
    snprintf(path, sizeof path, "./plugin%ld.so", index);
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(void))dlsym(library, "plugin_run"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    long count = number(argv[2]);
    int traces = strcmp(argv[1], "traces") == 0;
    REQUIRE(!traces || treeprof_on_trace("request", ignore, NULL) == 0);
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long i = 0; i < count; i++) {
        if (traces)
            request();
        else
            use_library(i);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%ld\n",
           ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / count);
    return 0;
}
