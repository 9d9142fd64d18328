/* Puts a file of its own at every descriptor number, and checks that it is left alone. */
#include "known.h"

enum {
    LIMIT = 256 /* The test sets RLIMIT_NOFILE to this. */
};

NOINLINE void nap(void)
{
    ACCOUNTED(for (int i = 0; i < 20; i++) sleep_ms(1));
}

NOINLINE void *take_over(void *unused)
{
    sleep_ms(1);
    closefrom(3);
    REQUIRE(open("data", O_RDWR) == 3);
    for (int fd = 4; fd < LIMIT; fd++)
        REQUIRE(dup2(3, fd) == fd);
    return unused;
}

NOINLINE void check(void)
{
    sleep_ms(1);
    for (int fd = 3; fd < LIMIT; fd++)
        REQUIRE(lseek(fd, 0, SEEK_CUR) == 0);
}

int main(void)
{
    closefrom(3);
    sleep_ms(1);
    pthread_join(start_thread(take_over, NULL), NULL);
    check();
    closefrom(3);
    sleep_ms(1);
    nap();
    REQUIRE(dup(0) == 3);
}
