/* Takes while threads and fibers come and go, and others give needless starts. Notes the calls. */
#include "testing.h"
#include "treeprof.h"

LEAF(leaf)

static int done;
static long calls;

static void call_leaves(void)
{
    for (int i = 0; i < 200; i++)
        leaf();
    __atomic_fetch_add(&calls, 200, __ATOMIC_RELAXED);
}

static void *work(void *unused)
{
    call_leaves();
    treeprof_fiber *fiber = treeprof_fiber_create("task");
    treeprof_fiber_switch(fiber);
    call_leaves();
    treeprof_fiber_switch(NULL);
    treeprof_fiber_destroy(fiber);
    return unused;
}

static void *churn(void *unused)
{
    while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
        run_thread(work, NULL);
    return unused;
}

static void *restart(void *unused)
{
    while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
        treeprof_start();
        call_leaves();
    }
    return unused;
}

int main(void)
{
    for (int i = 0; i < 500; i++)
        run_thread(work, NULL);
    pthread_t threads[] = {start_thread(churn, NULL), start_thread(churn, NULL),
                           start_thread(restart, NULL), start_thread(restart, NULL)};
    for (int i = 0; i < 12; i++) {
        char path[32];
        snprintf(path, sizeof path, "take-%d.treeprof", i);
        REQUIRE(treeprof_take(path) == 0);
    }
    __atomic_store_n(&done, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    note("calls", calls);
    return 0;
}
