/*
 * Once the main thread has ended, another changes folder and loads a library by a relative path.
 */
#include "testing.h"

#include <dlfcn.h>

static pthread_t main_thread;

static void *worker(void *unused)
{
    REQUIRE(pthread_join(main_thread, NULL) == 0);
    sleep_ms(20); /* The kernel takes the thread's memory away a little later. */
    REQUIRE(chdir("plugins") == 0);
    void *library = dlopen("./libone.so", RTLD_NOW);
    REQUIRE(library && ((int (*)(void))dlsym(library, "run"))() == 0);
    return unused;
}

int main(void)
{
    main_thread = pthread_self();
    start_thread(worker, NULL);
    pthread_exit(NULL);
}
