/* Leaves no room for a queued signal, while two threads compute. */
#include "testing.h"

#include <sys/resource.h>

static void *compute(void *unused)
{
    spin_ms(100);
    return unused;
}

int main(void)
{
    pthread_t thread = start_thread(compute, NULL);
    spin_ms(30);
    REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    compute(NULL);
    pthread_join(thread, NULL);
    return 0;
}
