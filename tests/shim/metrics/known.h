/* Known amounts of work and wait, and the kernel's own account of them. None of it is recorded. */
#ifndef KNOWN_H
#define KNOWN_H

#include "testing.h"

#include <sched.h>
#include <sys/resource.h>

#define MS 1000000LL

HELPER struct timespec deadline_in(clockid_t clock, long long ms)
{
    long long at = read_ns(clock) + ms * MS;
    struct timespec deadline = {at / (1000 * MS), at % (1000 * MS)};
    return deadline;
}

HELPER void read_text(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY);
    ssize_t length = read(fd, text, size - 1);
    REQUIRE(length > 0);
    text[length] = '\0';
    close(fd);
}

/* Until the thread has announced itself in `tid` and then gone to sleep. */
HELPER void await_sleeper(volatile int *tid)
{
    char path[64], text[512];
    do {
        sleep_ms(1);
        int known = __atomic_load_n(tid, __ATOMIC_RELAXED);
        snprintf(path, sizeof path, "/proc/self/task/%d/stat", known ? known : gettid());
        read_text(path, text, sizeof text);
    } while (!strstr(text, ") S "));
}

struct account {
    long long wall, cpu, queue, voluntary, involuntary, minor, major;
};

HELPER long long queue_so_far(void)
{
    char text[96];
    read_text("/proc/thread-self/schedstat", text, sizeof text);
    return atoll(strchr(text, ' '));
}

HELPER struct account account_now(void)
{
    struct account now;
    struct rusage usage;
    do { /* Again if it was preempted in between. */
        now.queue = queue_so_far();
        getrusage(RUSAGE_THREAD, &usage);
        now.cpu = read_ns(CLOCK_THREAD_CPUTIME_ID);
        now.wall = read_ns(CLOCK_MONOTONIC);
    } while (now.queue != queue_so_far());
    now.voluntary = usage.ru_nvcsw;
    now.involuntary = usage.ru_nivcsw;
    now.minor = usage.ru_minflt;
    now.major = usage.ru_majflt;
    return now;
}

HELPER void print_account(const char *name, struct account from)
{
    struct account to = account_now();
    printf("{\"name\": \"%s\", \"wall\": %lld, \"cpu\": %lld, \"queue\": %lld, "
           "\"voluntary\": %lld, \"involuntary\": %lld, \"minor\": %lld, \"major\": %lld}\n",
           name, to.wall - from.wall, to.cpu - from.cpu, to.queue - from.queue,
           to.voluntary - from.voluntary, to.involuntary - from.involuntary, to.minor - from.minor,
           to.major - from.major);
}

/* Runs statements, and prints what the kernel says about them under the function's name. */
#define ACCOUNTED(...)                       \
    do {                                     \
        struct account from = account_now(); \
        __VA_ARGS__;                         \
        print_account(__func__, from);       \
    } while (0)

#endif
