/* Waits in two threads, after a step that closes its own files in /proc to it. */
#include "testing.h"

#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    NOBODY = 65534,
    WAIT_MS = 200
};

static NOINLINE void in_old_thread(void)
{
    sleep_ms(WAIT_MS);
    __asm__ volatile("");
}

static void *in_new_thread(void *unused)
{
    sleep_ms(WAIT_MS);
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    if (strcmp(argv[1], "setuid") == 0)
        REQUIRE(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    else if (strcmp(argv[1], "chroot") == 0)
        REQUIRE(chroot(".") == 0);
    else
        REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    in_old_thread();
    if (strcmp(argv[2], "thread") == 0)
        run_thread(in_new_thread, NULL);
    return 0;
}
