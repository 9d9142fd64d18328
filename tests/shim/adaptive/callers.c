/* Hot, tiny functions that now and then lead to something rare, by two routes of equal depth. */
#include "testing.h"

#include <setjmp.h>
#include <signal.h>
#include <treeprof.h>

#define DISTINCT(number) __asm__ volatile("" : : "r"(number))

enum what {
    NOTHING,
    CALL,
    ALLOCATE,
    LOCK,
    SPAN,
    COUNT,
    TAG,
    SIGNAL,
    SORT,
    JUMP,
    FORK
};

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf back;
static void *volatile block;

LEAF(rare)
LEAF(in_span)
LEAF(in_child)

static void on_signal(int number)
{
    DISTINCT(number);
}

static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

NOINLINE static void forks(void)
{
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    await_success(child);
}

static NOINLINE UNTRACED void wait_for_the_lock(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + 20000000) / 1000000000;
    until.tv_nsec = (until.tv_nsec + 20000000) % 1000000000;
    REQUIRE(pthread_mutex_timedlock(&held, &until) != 0);
}

NOINLINE static void shared(enum what what)
{
    if (what == CALL) {
        rare();
    } else if (what == ALLOCATE) {
        free(block = malloc(1000));
    } else if (what == LOCK) {
        wait_for_the_lock();
    } else if (what == SPAN) {
        TREEPROF_SPAN("span");
        in_span();
    } else if (what == COUNT) {
        TREEPROF_COUNT("rows", 5);
    } else if (what == TAG) {
        TREEPROF_TAG(7);
    } else if (what == SIGNAL) {
        raise(SIGUSR1);
    } else if (what == SORT) {
        qsort((char[]){2, 1}, 2, 1, compare);
    } else if (what == JUMP) {
        longjmp(back, 1);
    } else if (what == FORK) {
        forks();
    }
    DISTINCT(0);
}

NOINLINE static void left(enum what what)
{
    shared(what);
    DISTINCT(1);
}

NOINLINE static void right(enum what what)
{
    shared(what);
    DISTINCT(2);
}

/* With hooks of its own only where they are added before inlining. */
static inline __attribute__((always_inline)) void inlined(void (*route)(enum what), enum what what)
{
    route(what);
}

NOINLINE static void request(enum what what, int times)
{
    static void (*volatile routes[])(enum what) = {left, right, right};
    for (int i = 0; i < times; i++)
        inlined(routes[i % 3], what);
}

/* Each argument is the number of something to do three times, once the routes are hot. */
int main(int argc, char **argv)
{
    signal(SIGUSR1, on_signal);
    pthread_mutex_lock(&held);
    request(NOTHING, 600000);
    for (volatile int i = 1; i < argc; i++)
        if (!setjmp(back))
            request((enum what)number(argv[i]), 3);
    return 0;
}
