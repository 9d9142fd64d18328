/*
 * Prints the nanoseconds of CPU time for an empty instrumented function, a `write` and a `poll`.
 * They take turns, so that a change in the machine's speed affects all three. With -DSTUBS it is a
 * library in which those two return at once, so that the kernel's time does not drown the
 * wrappers'.
 */
#include "known.h"

#include <poll.h>

#ifdef STUBS
ssize_t write(int fd, const void *bytes, size_t size)
{
    (void)fd, (void)bytes;
    return (ssize_t)size;
}

int poll(struct pollfd *fds, nfds_t count, int timeout)
{
    (void)fds, (void)count, (void)timeout;
    return 0;
}
#else
enum {
    ROUNDS = 2000
};

LEAF(leaf)

static NOINLINE void run(char kind)
{
    for (int i = 0; i < ROUNDS; i++) {
        if (kind == 'c')
            leaf();
        else if (kind == 'w')
            REQUIRE(write(STDOUT_FILENO, "x", 1) == 1);
        else
            poll(NULL, 0, 0);
    }
}

int main(void)
{
    long best[] = {1000 * MS, 1000 * MS, 1000 * MS};
    for (int i = 0; i < 3 * 100; i++) {
        long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        run("cwp"[i % 3]);
        long ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
        best[i % 3] = ns < best[i % 3] ? ns : best[i % 3];
    }
    for (int kind = 0; kind < 3; kind++)
        printf("%f\n", (double)best[kind] / ROUNDS);
}
#endif
