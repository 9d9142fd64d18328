/* Start, stop, reset, snapshot, take and visit, with frames open. The argument names a scene. */
#include "treeprof.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUIET __attribute__((no_instrument_function))
#define REQUIRE(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

static void work(void)
{
}

QUIET static void repeat(int times)
{
    while (times-- > 0)
        work();
}

static void paused(void)
{
    REQUIRE(!treeprof_is_running());
    TREEPROF_SPAN("open");
    repeat(100);
    TREEPROF_COUNT("rows", 100);
    treeprof_start();
    REQUIRE(treeprof_is_running());
    repeat(3);
    TREEPROF_COUNT("rows", 3);
    treeprof_stop();
    repeat(100);
}

static void interval(void)
{
    TREEPROF_SPAN("open");
    repeat(100);
    TREEPROF_RECORD("before", 1);
    treeprof_reset();
    repeat(3);
    REQUIRE(treeprof_snapshot("interval.treeprof") == 0);
    repeat(2);
    REQUIRE(treeprof_snapshot("/dev/null/below") == -1 && errno == ENOTDIR);
    REQUIRE(treeprof_snapshot(NULL) == -1);
}

static atomic_bool finished;

static void *busy(void *calls)
{
    for (; !finished; ++*(long *)calls)
        work();
    return NULL;
}

static void take(void)
{
    pthread_t thread;
    long calls = 0;
    pthread_create(&thread, NULL, busy, &calls);
    for (int i = 0; i < 8; i++) {
        char path[32];
        snprintf(path, sizeof path, "take%d.treeprof", i);
        REQUIRE(treeprof_take(path) == 0);
    }
    finished = true;
    pthread_join(thread, NULL);
    printf("%ld\n", calls);
}

static int print_node(const struct treeprof_node *node, void *context)
{
    REQUIRE(node->size >= sizeof *node && node->wall_ns == node->cpu_ns + node->wait_ns);
    printf("%" PRIu32 " %s %s[%s] x%" PRIu64, node->depth, node->kind, node->name,
           node->tag ? node->tag : "", node->calls);
    for (size_t i = 0; i < node->counter_count; i++)
        printf(" %s+%" PRIu64, node->counters[i].key, node->counters[i].value);
    for (size_t i = 0; i < node->record_count; i++)
        printf(" %s=%s", node->records[i].key, node->records[i].text);
    printf("\n");
    return --*(int *)context == 0 ? 42 : 0;
}

static void *other_thread(void *unused)
{
    return unused;
}

static void visit(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, other_thread, NULL);
    pthread_join(thread, NULL);
    TREEPROF_SPAN_TAGGED("open", 7);
    repeat(3);
    TREEPROF_COUNT("rows", 5);
    TREEPROF_RECORD("path", "a.db");
    int many = 100, one = 1;
    REQUIRE(treeprof_visit(print_node, &many) == 0);
    REQUIRE(treeprof_visit(print_node, &one) == 42);
    REQUIRE(treeprof_visit(NULL, NULL) == -1);
}

static void absent(void)
{
    REQUIRE(treeprof_snapshot("x") == -1 && errno == ENOSYS);
    REQUIRE((errno = 0, treeprof_take("x")) == -1 && errno == ENOSYS);
    REQUIRE((errno = 0, treeprof_visit(print_node, NULL)) == -1 && errno == ENOSYS);
    REQUIRE((errno = 0, treeprof_on_trace("x", NULL, NULL)) == -1 && errno == ENOSYS);
    REQUIRE(!treeprof_is_running() && !treeprof_records_enabled() && !treeprof_fiber_create("x"));
    REQUIRE(atexit(treeprof_stop) == 0);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"paused", paused},
                  {"interval", interval},
                  {"take", take},
                  {"visit", visit},
                  {"absent", absent}};
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    }
    return 0;
}
