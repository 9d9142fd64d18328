/* Snapshots while another thread resets, and reuses its records' places for other types. */
#include "testing.h"
#include "treeprof.h"

static int done;

static void record_all(int as_text)
{
    for (int i = 0; i < 64; i++) {
        if (as_text)
            TREEPROF_RECORD("value", "text");
        else
            TREEPROF_RECORD("value", 8);
    }
}

static void *churn(void *unused)
{
    for (int round = 0; !__atomic_load_n(&done, __ATOMIC_RELAXED); round++) {
        treeprof_reset();
        record_all(round % 2);
    }
    return unused;
}

int main(void)
{
    pthread_t thread = start_thread(churn, NULL);
    for (int i = 0; i < 20; i++) {
        char path[32];
        snprintf(path, sizeof path, "snapshot-%d.treeprof", i);
        REQUIRE(treeprof_snapshot(path) == 0);
    }
    __atomic_store_n(&done, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    return 0;
}
