/* Waits of known lengths, each ended by a function of its own. */
#include "known.h"

#include <treeprof.h>

struct queue {
    pthread_mutex_t mutex;
    pthread_cond_t filled;
    int items;
};

static struct queue *queue;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t opened = PTHREAD_COND_INITIALIZER, never = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t round_end;
static volatile int tids[3];
static int is_open;

static NOINLINE void take(void)
{
    pthread_mutex_lock(&queue->mutex);
    ACCOUNTED(while (!queue->items) pthread_cond_wait(&queue->filled, &queue->mutex));
    queue->items--;
    pthread_mutex_unlock(&queue->mutex);
}

static NOINLINE void pass_gate(void)
{
    pthread_mutex_lock(&gate);
    ACCOUNTED(while (!is_open) pthread_cond_wait(&opened, &gate));
    pthread_mutex_unlock(&gate);
}

static NOINLINE void arrive_early(void)
{
    ACCOUNTED(pthread_barrier_wait(&round_end));
}

static NOINLINE void *worker(void *tid)
{
    *(volatile int *)tid = gettid();
    take();
    pass_gate();
    for (int round = 0; round < 3; round++)
        arrive_early();
    return NULL;
}

static NOINLINE void put(void)
{
    pthread_mutex_lock(&queue->mutex);
    queue->items++;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->filled);
    __asm__ volatile(""); /* No tail calls: samples would miss these functions. */
}

static NOINLINE void open_gate(void)
{
    pthread_mutex_lock(&gate);
    is_open = 1;
    pthread_mutex_unlock(&gate);
    pthread_cond_broadcast(&opened);
    __asm__ volatile("");
}

static NOINLINE void arrive_late(void)
{
    pthread_barrier_wait(&round_end);
    __asm__ volatile("");
}

static NOINLINE void time_out(void)
{
    struct timespec deadline = deadline_in(CLOCK_REALTIME, 30);
    pthread_mutex_lock(&gate);
    REQUIRE(pthread_cond_timedwait(&never, &gate, &deadline) == ETIMEDOUT);
    pthread_mutex_unlock(&gate);
}

static NOINLINE void *dawdle(void *unused)
{
    await_sleeper(&tids[2]);
    sleep_ms(200);
    return unused;
}

static NOINLINE void join(void)
{
    tids[2] = gettid();
    ACCOUNTED(run_thread(dawdle, NULL));
}

HELPER void let_workers_wait(long ms)
{
    await_sleeper(&tids[0]);
    await_sleeper(&tids[1]);
    sleep_ms(ms);
}

static UNTRACED void count_trace(const struct treeprof_trace *trace, void *count)
{
    (void)trace;
    __atomic_fetch_add((int *)count, 1, __ATOMIC_RELAXED);
}

int main(int count, char **words)
{
    int traces = 0;
    if (count > 1)
        treeprof_on_trace(words[1], count_trace, &traces);
    queue = calloc(1, sizeof *queue);
    pthread_barrier_init(&round_end, NULL, 3);
    pthread_t workers[2];
    for (int i = 0; i < 2; i++) { /* In turn, or they might wait for each other's mutex too. */
        workers[i] = start_thread(worker, (void *)&tids[i]);
        await_sleeper(&tids[i]);
    }
    for (int i = 0; i < 2; i++) {
        let_workers_wait(150);
        put();
    }
    let_workers_wait(150);
    open_gate();
    for (int round = 0; round < 3; round++) {
        let_workers_wait(100);
        arrive_late();
    }
    time_out();
    join();
    REQUIRE(pthread_join(workers[0], NULL) == 0 && pthread_join(workers[1], NULL) == 0);
    REQUIRE(count == 1 || traces == 2);
}
