/* Runs short threads once the profile is full. Notes how many mappings the process has then. */
#include "testing.h"
#include "treeprof.h"

LEAF(leaf)

static void *work(void *unused)
{
    leaf();
    return unused;
}

static void *idle(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

/* Threads that live at once can't share a tree, so they use up the reserve too. */
HELPER void run_at_once(int count)
{
    static pthread_t threads[1000];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(idle, &barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 3);
    for (int i = 0; i < 20000; i++) {
        TREEPROF_SPAN_TAGGED("filler", i);
    }
    run_at_once((int)number(arguments[1]));
    for (long i = number(arguments[2]); i > 0; i--)
        run_thread(work, NULL);
    long mappings = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int letter; (letter = getc(maps)) != EOF;)
        mappings += letter == '\n';
    note("mappings", mappings);
    return 0;
}
