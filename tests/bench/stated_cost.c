/* stated_cost WORKLOAD ROUNDS: makes much work for one feature, and prints its CPU time in ns. */
#include "testing.h"
#include "treeprof.h"

#include <sys/syscall.h>

static const char *volatile tags[] = {"users", "orders", "items", "sessions"};
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *volatile block;
static int sink;
static long bare_ns;

LEAF(leaf)

static NOINLINE void step(void)
{
    for (int i = 0; i < 4; i++)
        leaf();
}

static NOINLINE void request(void)
{
    for (int i = 0; i < 6; i++)
        step();
}

static UNTRACED void lock_and_unlock(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

/* The kernel's time drifts by more than a wrapper costs, so as many bare calls are taken off. */
static UNTRACED void write_bare(int count)
{
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < count; i++)
        syscall(SYS_write, sink, "", 1);
    bare_ns += read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
}

#define WORKLOADS(X)                                                                 \
    X(calls, if (i % 32 == 0) request())                                             \
    X(allocations, block = malloc(40); free(block))                                  \
    X(locks, lock_and_unlock(); leaf())                                              \
    X(writes, REQUIRE(write(sink, "", 1) == 1); if (i % 2000 == 0) write_bare(2000)) \
    X(span, TREEPROF_SPAN("span"))                                                   \
    X(integer_tag, TREEPROF_SPAN_TAGGED("integer", i & 3))                           \
    X(string_tag, TREEPROF_SPAN_TAGGED("string", tags[i & 3]))                       \
    X(late_tag, TREEPROF_SPAN("late"); TREEPROF_TAG(i & 3))                          \
    X(count_only, TREEPROF_SPAN_SAMPLED("count", 100, TREEPROF_COUNT_ONLY))          \
    X(suppress, TREEPROF_SPAN_SAMPLED("suppress", 100, TREEPROF_SUPPRESS); leaf())   \
    X(counter, TREEPROF_COUNT("counter", 1))                                         \
    X(record, TREEPROF_RECORD("record", i))                                          \
    X(event, TREEPROF_EVENT("event"))                                                \
    X(gauge, TREEPROF_GAUGE("gauge", i, "items"))

#define DEFINE(name, work)                  \
    static NOINLINE void name(long rounds)  \
    {                                       \
        for (long i = 0; i < rounds; i++) { \
            work;                           \
            __asm__ volatile("");           \
        }                                   \
    }
WORKLOADS(DEFINE)

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    sink = open("/dev/null", O_WRONLY);
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
#define RUN(name, work)              \
    if (strcmp(argv[1], #name) == 0) \
        name(number(argv[2]));
    WORKLOADS(RUN)
    printf("%ld\n", read_ns(CLOCK_THREAD_CPUTIME_ID) - start - bare_ns);
    return 0;
}
