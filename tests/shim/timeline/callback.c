/* Prints what treeprof_on_trace hands over. With an argument, does so on that many threads. */
#include "testing.h"
#include "treeprof.h"

LEAF(parse)
LEAF(in_callback)

static long handed;

static NOINLINE void wait_for_disk(long ms)
{
    if (ms)
        sleep_ms(ms);
}

static NOINLINE void job(long ms)
{
    TREEPROF_SPAN_TAGGED("step", "load");
    parse();
    wait_for_disk(ms);
    parse();
}

static void print_trace(const struct treeprof_trace *trace, void *context)
{
    in_callback();
    job(0);
    printf("%s|%s|%s|%llu|%llu|%s|%s\f", (const char *)context, trace->name,
           trace->tag ? trace->tag : "-", (unsigned long long)trace->duration_ns,
           (unsigned long long)trace->cpu_ns, trace->flame_graph, trace->flame_chart);
    errno = EDOM;
}

static void remove_self(const struct treeprof_trace *trace, void *context)
{
    print_trace(trace, context);
    REQUIRE(treeprof_on_trace(NULL, NULL, NULL) == 0);
}

static void count_trace(const struct treeprof_trace *trace, void *context)
{
    (void)context;
    REQUIRE(strncmp(trace->flame_graph, "job", 3) == 0);
    __atomic_fetch_add(&handed, 1, __ATOMIC_RELAXED);
}

static void *jobs(void *unused)
{
    for (int i = 0; i < 500; i++)
        job(0);
    return unused;
}

static void in_threads(long count)
{
    pthread_t threads[8];
    REQUIRE(treeprof_on_trace("job", count_trace, NULL) == 0);
    for (long i = 0; i < count; i++)
        threads[i] = start_thread(jobs, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", handed);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        in_threads(number(argv[1]));
        return 0;
    }
    job(0);
    if (treeprof_on_trace("job", print_trace, "first") != 0) {
        puts(strerror(errno));
        return 0;
    }
    errno = 0;
    job(30);
    REQUIRE(errno == 0);
    REQUIRE(treeprof_on_trace("step", remove_self, "second") == 0);
    job(0);
    job(0);
    REQUIRE(treeprof_on_trace("job", NULL, NULL) == 0);
    job(5);
    REQUIRE(treeprof_on_trace(NULL, NULL, NULL) == 0);
    job(0);
    return 0;
}
