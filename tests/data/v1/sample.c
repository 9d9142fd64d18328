/* The program behind the sample profiles: it makes one of everything that a file can hold. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <treeprof.h>
#include <unistd.h>

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static void lookup(const char *table, int key)
{
    TREEPROF_SPAN_TAGGED("lookup", table);
    TREEPROF_COUNT("rows", 3);
    TREEPROF_RECORD("key", key);
    TREEPROF_RECORD("ratio", 0.25);
    TREEPROF_RECORD("path", "caf\xc3\xa9.db");
    TREEPROF_RECORD_BYTES("magic", "\x00\xff", 2);
    TREEPROF_EVENT_TAGGED("hit", key);
    TREEPROF_GAUGE("queue", key, "items");
    TREEPROF_FLOW(7);
    treeprof_sample();
}

static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
}

static void handle(int kind)
{
    TREEPROF_TAG(kind);
    TREEPROF_SPAN_SAMPLED("batch", 2, TREEPROF_COUNT_ONLY);
    lookup(kind ? "users" : "orders", kind);
    void *volatile memory = malloc(100);
    free(memory);
}

static void *worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    pthread_mutex_lock(&table_lock);
    pthread_mutex_unlock(&table_lock);
    return unused;
}

int main(int argc, char **argv)
{
    (void)argv;
    pthread_t thread;
    treeprof_metadata("build", "sample");
    pthread_mutex_lock(&table_lock);
    pthread_create(&thread, NULL, worker, NULL);
    usleep(20000);
    pthread_mutex_unlock(&table_lock);
    pthread_join(thread, NULL);
    for (int i = 0; i < 4; i++)
        handle(i % 2);
    descend(10);

    treeprof_fiber *fiber = treeprof_fiber_create("task");
    treeprof_fiber_switch(fiber);
    lookup("jobs", 9);
    treeprof_fiber_switch(NULL);
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
