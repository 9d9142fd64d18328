/* Times out once on each of many locks; then eight threads fight over one. */
#include "known.h"

static pthread_mutex_t hot = PTHREAD_MUTEX_INITIALIZER;
static long total;

NOINLINE void visit(int count)
{
    const struct timespec past = {1, 0};
    pthread_mutex_t *locks = calloc(count, sizeof(pthread_mutex_t));
    for (int i = 0; i < count; i++) {
        pthread_mutex_lock(&locks[i]);
        REQUIRE(pthread_mutex_timedlock(&locks[i], &past) == ETIMEDOUT);
    }
}

NOINLINE void add(int i)
{
    pthread_mutex_lock(&hot);
    total++;
    if (i % 500 == 0)
        sleep_ms(1);
    pthread_mutex_unlock(&hot);
}

NOINLINE void *fight(void *unused)
{
    for (int i = 0; i < 10000; i++)
        add(i);
    return unused;
}

int main(void)
{
    visit(5000);
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
        threads[i] = start_thread(fight, NULL);
    for (int i = 0; i < 8; i++)
        pthread_join(threads[i], NULL);
    REQUIRE(total == 80000);
}
