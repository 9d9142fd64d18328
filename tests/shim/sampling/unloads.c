/* Unloads unreadable_plugin.c. Meanwhile a thread begins a sleep that outlasts the unloading. */
#include "testing.h"

#include <dlfcn.h>

static pthread_t thread;

static void *sleeper(void *unused)
{
    sleep_ms(500);
    return unused;
}

void before_unload(void)
{
    thread = start_thread(sleeper, NULL);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    void *library = dlopen(argv[1], RTLD_NOW);
    REQUIRE(library && dlclose(library) == 0);
    pthread_join(thread, NULL);
    return 0;
}
