/*
 * Workloads that measure themselves. Each prints one figure.
 *   calls loop CALLS THREADS      ns per call of one leaf
 *   calls fan CALLS CHILDREN      ns per call of up to 1,000 leaves in random order
 *   calls paths NODES CALLS       resident bytes after making that many paths, and more calls
 */
#include "testing.h"

enum {
    ORDER_LENGTH = 1 << 16,
    MOST_THREADS = 8
};

static long calls;
static pthread_barrier_t start_line;

LEAF(leaf)

/* The benchmark generates this: 1,000 leaves, and `children`, which lists them. */
extern void (*const children[])(void);

static void *loop(void *elapsed)
{
    pthread_barrier_wait(&start_line);
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (long left = calls; left > 0; left--)
        leaf();
    *(long *)elapsed = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    return NULL;
}

static double loop_in_threads(int count)
{
    pthread_t threads[MOST_THREADS];
    long elapsed[MOST_THREADS];
    REQUIRE(count >= 1 && count <= MOST_THREADS);
    pthread_barrier_init(&start_line, NULL, count);
    for (int i = 1; i < count; i++)
        threads[i] = start_thread(loop, &elapsed[i]);
    loop(&elapsed[0]);
    for (int i = 1; i < count; i++) {
        pthread_join(threads[i], NULL);
        elapsed[0] += elapsed[i];
    }
    return (double)elapsed[0] / count / calls;
}

static double fan(int width)
{
    static unsigned short order[ORDER_LENGTH];
    unsigned long seed = 1;
    for (int i = 0; i < ORDER_LENGTH; i++)
        order[i] = next_random(&seed) % width;
    for (int i = 0; i < width; i++)
        children[i]();
    long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (long i = 0; i < calls; i++)
        children[order[i % ORDER_LENGTH]]();
    return (double)(read_ns(CLOCK_THREAD_CPUTIME_ID) - start) / calls;
}

static void right(long nodes);

static NOINLINE void left(long nodes)
{
    if (nodes > 1)
        left(nodes / 2);
    if (nodes > 2)
        right((nodes - 1) / 2);
}

static NOINLINE void right(long nodes)
{
    if (nodes > 2)
        right((nodes - 1) / 2);
    if (nodes > 1)
        left(nodes / 2);
}

static double paths(long nodes, long repeats)
{
    for (long made = 0; made < repeats; made += nodes)
        left(nodes);
    /* Unlike statm, this file is exact. */
    char text[4096] = "";
    REQUIRE(read(open("/proc/self/smaps_rollup", O_RDONLY), text, sizeof text - 1) > 0);
    return 1024.0 * number(strstr(text, "Rss:") + 4);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    calls = number(argv[2]);
    int count = (int)number(argv[3]);
    printf("%f\n", strcmp(argv[1], "loop") == 0  ? loop_in_threads(count)
                   : strcmp(argv[1], "fan") == 0 ? fan(count)
                                                 : paths(calls, count));
    return 0;
}
