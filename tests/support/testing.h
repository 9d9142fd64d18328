/* What test programs share. Nothing here shows up in a tree. */
#ifndef TESTING_H
#define TESTING_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))
#define NOINLINE __attribute__((noinline))
#define HELPER static inline UNTRACED

/* Defines a function that does nothing, to mark a place in the tree. */
#define LEAF(name)                  \
    static NOINLINE void name(void) \
    {                               \
        __asm__ volatile("");       \
    }

#define REQUIRE(condition) ((condition) ? (void)0 : fail_at(__LINE__, #condition))

HELPER __attribute__((noreturn)) void fail_at(int line, const char *condition)
{
    dprintf(STDERR_FILENO, "line %d: not true: %s (errno %d)\n", line, condition, errno);
    _exit(99);
}

HELPER long number(const char *text)
{
    return strtol(text, NULL, 10);
}

HELPER long read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

HELPER void sleep_ms(long duration)
{
    struct timespec left = {duration / 1000, duration % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        continue;
}

/* Uses this much CPU time, however busy the machine is. */
HELPER void spin_ms(long duration)
{
    long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + duration * 1000000;
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 20000; i++)
            __asm__ volatile("");
}

/* Hands the test a figure that differs between runs: it reads it with noted(). */
HELPER void note(const char *name, long value)
{
    int file = open("notes.txt", O_WRONLY | O_CREAT | O_APPEND, 0600);
    REQUIRE(dprintf(file, "%s %ld\n", name, value) > 0);
    close(file);
}

/* Notes the peak resident memory so far, and the number of threads. */
HELPER void note_memory(void)
{
    char text[8192] = "";
    int file = open("/proc/self/status", O_RDONLY);
    REQUIRE(read(file, text, sizeof text - 1) > 0);
    close(file);
    note("peak_bytes", 1024 * number(strstr(text, "VmHWM:") + strlen("VmHWM:")));
    note("threads", number(strstr(text, "Threads:") + strlen("Threads:")));
}

HELPER pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

HELPER void run_thread(void *(*body)(void *), void *argument)
{
    REQUIRE(pthread_join(start_thread(body, argument), NULL) == 0);
}

HELPER void run_thread_with_stack(void *(*body)(void *), size_t bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, bytes) == 0);
    REQUIRE(pthread_create(&thread, &attributes, body, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

HELPER void await_success(pid_t child)
{
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

HELPER unsigned next_random(unsigned long *state)
{
    *state = *state * 6364136223846793005UL + 1442695040888963407UL;
    return (unsigned)(*state >> 33);
}

#endif
