/* Small programs with known timelines: scenes NAME [COUNT]. */
#include "testing.h"
#include "treeprof.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/prctl.h>

static long count;

LEAF(leaf)
LEAF(before)
LEAF(after)

static NOINLINE void sleeper(long ms)
{
    sleep_ms(ms);
}

static NOINLINE void spinner(long ms)
{
    spin_ms(ms);
}

static NOINLINE void pair(void)
{
    leaf();
    leaf();
}

static NOINLINE void annotated(void)
{
    TREEPROF_FUNCTION();
    leaf();
}

static void basics(void)
{
    long start = read_ns(CLOCK_MONOTONIC);
    pair();
    sleeper(40);
    spinner(30);
    annotated();
    pair();
    note("elapsed_ns", read_ns(CLOCK_MONOTONIC) - start);
}

static NOINLINE void query(int id)
{
    TREEPROF_TAG(id);
    TREEPROF_RECORD("category", "database");
    TREEPROF_RECORD("rows", -id);
    leaf();
    TREEPROF_RECORD("ratio", 0.5);
    TREEPROF_RECORD("sql", "select a, b, c from a_table_with_a_long_name where id = ?");
    TREEPROF_RECORD("empty", "");
    TREEPROF_RECORD_BYTES("raw", "\x00\xff\x10", 3);
}

static void *consumer(void *unused)
{
    TREEPROF_SPAN("consume");
    TREEPROF_FLOW(77);
    return unused;
}

static void marks(void)
{
    query(1);
    query(2);
    {
        TREEPROF_SPAN_TAGGED("produce", "jobs");
        TREEPROF_EVENT("ready");
        TREEPROF_EVENT_TAGGED("miss", "a key of more than fifteen bytes");
        TREEPROF_EVENT_TAGGED("miss", 5);
        TREEPROF_GAUGE("queue", 3, "jobs");
        TREEPROF_GAUGE("queue", 1.5, "jobs");
        TREEPROF_FLOW(77);
    }
    run_thread(consumer, NULL);
}

static void many_records(void)
{
    static char huge[10000];
    memset(huge, 'x', sizeof huge - 1);
    TREEPROF_RECORD("huge", huge);
    for (long i = 0; i < count; i++)
        TREEPROF_RECORD("i", i);
}

static NOINLINE void phase(int number)
{
    TREEPROF_RECORD("number", number);
    for (long i = 0; i < count; i++)
        pair();
    sleeper(20);
}

static void phases(void)
{
    for (int i = 0; i < 10; i++)
        phase(i);
}

static void *phases_in_thread(void *unused)
{
    phases();
    return unused;
}

static void parallel_phases(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(phases_in_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void gauges(void)
{
    for (long i = 0; i < count; i++) {
        TREEPROF_GAUGE("level", i, "");
        if (i % (count / 10) == 0) {
            TREEPROF_EVENT("rare");
            sleeper(5);
        }
    }
}

static NOINLINE void doomed(void)
{
    TREEPROF_TAG("last");
    TREEPROF_RECORD("id", "request-7");
    sleeper(40);
    spinner(20);
    raise(SIGKILL);
}

static void killed(void)
{
    for (long i = 0; i <= count; i++)
        pair();
    doomed();
}

static void *churn(void *unused)
{
    for (;;)
        pair();
    return unused;
}

static void busy(void)
{
    start_thread(churn, NULL);
    start_thread(churn, NULL);
    puts("ready");
    fflush(stdout);
    churn(NULL);
}

static void *worker(void *index)
{
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)(long)index);
    prctl(PR_SET_NAME, name);
    TREEPROF_RECORD("index", (long)index);
    pair();
    return NULL;
}

static void threads(void)
{
    for (long i = 0; i < count; i++)
        run_thread(worker, (void *)i);
}

static void fibers(void)
{
    treeprof_fiber *fiber = treeprof_fiber_create("parser");
    treeprof_fiber_switch(fiber);
    treeprof_span span = TREEPROF_BEGIN("parse");
    spinner(10);
    treeprof_fiber_switch(NULL);
    spinner(60);
    treeprof_fiber_switch(fiber);
    leaf();
    TREEPROF_END(&span);
    treeprof_fiber_switch(NULL);
    treeprof_fiber_destroy(fiber);
}

static void reset(void)
{
    for (long i = 0; i < count; i++)
        before();
    sleeper(30);
    treeprof_reset();
    after();
}

static void take(void)
{
    before();
    REQUIRE(treeprof_take("first.treeprof") == 0);
    after();
}

static void stop(void)
{
    before();
    treeprof_stop();
    sleeper(50);
    TREEPROF_EVENT("unseen");
    treeprof_start();
    after();
}

static void forks(void)
{
    before();
    pid_t child = fork();
    if (child == 0) {
        leaf();
        exit(0);
    }
    await_success(child);
    after();
}

static jmp_buf landing;

static NOINLINE void descend(long levels)
{
    if (levels == 1)
        longjmp(landing, 1);
    descend(levels - 1);
}

static void jumps(void)
{
    if (!setjmp(landing))
        descend(count);
    after();
}

#define SCENE(name) \
    {               \
#name, name \
    }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(basics),  SCENE(marks),  SCENE(many_records), SCENE(phases),
                  SCENE(gauges),  SCENE(killed), SCENE(busy),         SCENE(parallel_phases),
                  SCENE(threads), SCENE(fibers), SCENE(reset),        SCENE(take),
                  SCENE(stop),    SCENE(forks),  SCENE(jumps)};
    count = argc > 2 ? number(argv[2]) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, argv[1]) == 0)
            scenes[i].play();
    return 0;
}
