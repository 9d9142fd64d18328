/* Each function has one known reason to take time. */
#include "known.h"

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t mailbox_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t mailbox = PTHREAD_COND_INITIALIZER;
static volatile int waiter;
static int delivered;

NOINLINE void spin(void)
{
    ACCOUNTED(spin_ms(150));
}

NOINLINE void nap(void)
{
    ACCOUNTED(for (int i = 0; i < 30; i++) sleep_ms(5));
}

NOINLINE void contend(void)
{
    ACCOUNTED(__atomic_store_n(&waiter, gettid(), __ATOMIC_RELAXED);
              pthread_mutex_lock(&ledger_lock));
    pthread_mutex_unlock(&ledger_lock);
}

NOINLINE void idle(void)
{
    pthread_mutex_lock(&mailbox_lock);
    ACCOUNTED(while (!delivered) pthread_cond_wait(&mailbox, &mailbox_lock));
    pthread_mutex_unlock(&mailbox_lock);
}

NOINLINE void *worker(void *unused)
{
    contend();
    idle();
    return unused;
}

NOINLINE pthread_t hold(void)
{
    pthread_mutex_lock(&ledger_lock);
    pthread_t thread = start_thread(worker, NULL);
    await_sleeper(&waiter);
    sleep_ms(200);
    pthread_mutex_unlock(&ledger_lock);
    return thread;
}

NOINLINE void deliver(void)
{
    sleep_ms(150);
    pthread_mutex_lock(&mailbox_lock);
    delivered = 1;
    pthread_cond_signal(&mailbox);
    pthread_mutex_unlock(&mailbox_lock);
}

NOINLINE void compete(void)
{
    ACCOUNTED(spin_ms(150));
}

NOINLINE void *rival(void *unused)
{
    compete();
    return unused;
}

NOINLINE void join(pthread_t first, pthread_t second)
{
    ACCOUNTED(pthread_join(first, NULL); pthread_join(second, NULL));
}

int main(void)
{
    spin();
    nap();
    pthread_t thread = hold();
    deliver();
    pthread_join(thread, NULL);

    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    join(start_thread(rival, NULL), start_thread(rival, NULL));
}
