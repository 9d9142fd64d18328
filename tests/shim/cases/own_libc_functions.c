/*
 * The program replaces functions that a profiler might call, with instrumented ones.
 *
 * flags: -fno-builtin -rdynamic
 * tree:
 *   main
 *     clock_gettime x2
 *     getpid
 *     write
 */
#include "testing.h"

#include <sys/mman.h>
#include <sys/syscall.h>

static volatile int uses;

NOINLINE int clock_gettime(clockid_t clock, struct timespec *now)
{
    uses++;
    return (int)syscall(SYS_clock_gettime, clock, now);
}

NOINLINE ssize_t write(int file, const void *bytes, size_t length)
{
    uses++;
    return syscall(SYS_write, file, bytes, length);
}

NOINLINE pid_t getpid(void)
{
    uses++;
    return (pid_t)syscall(SYS_getpid);
}

void *mmap(void *address, size_t length, int protection, int flags, int file, off_t offset)
{
    uses++;
    return (void *)syscall(SYS_mmap, address, length, protection, flags, file, offset);
}

int main(void)
{
    read_ns(CLOCK_MONOTONIC);
    sleep_ms(2);
    read_ns(CLOCK_THREAD_CPUTIME_ID);
    REQUIRE(getpid() > 0);
    char text[32];
    int length = snprintf(text, sizeof text, "%d\n", uses);
    return write(STDOUT_FILENO, text, length) != length;
}
