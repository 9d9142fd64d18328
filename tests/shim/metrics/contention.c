/* Every wrapped way to block, each in a function of its own that waits at least 30 ms. */
#include "known.h"

#include <semaphore.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, robust, quiet = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static struct {
    char padding[64];
    pthread_rwlock_t lock;
} table = {.lock = PTHREAD_RWLOCK_INITIALIZER};
static sem_t semaphore;
static mtx_t c11_mutex, c11_quiet;
static cnd_t c11_condition;
static pthread_barrier_t barrier;
static volatile int waiter;
static struct timespec real, monotonic;

#define WAITER(name, ...)                                \
    NOINLINE void *name(void *unused)                    \
    {                                                    \
        real = deadline_in(CLOCK_REALTIME, 60000);       \
        monotonic = deadline_in(CLOCK_MONOTONIC, 60000); \
        ACCOUNTED(waiter = gettid(); __VA_ARGS__);       \
        return unused;                                   \
    }
#define MUTEX_WAITER(name, lock, call) \
    WAITER(name, REQUIRE(call == 0); REQUIRE(pthread_mutex_unlock(&lock) == 0))
#define TABLE_WAITER(name, call) \
    WAITER(name, REQUIRE(call == 0); REQUIRE(pthread_rwlock_unlock(&table.lock) == 0))
#define CONDITION_WAITER(name, call) \
    WAITER(name, pthread_mutex_lock(&quiet); REQUIRE(call == 0); pthread_mutex_unlock(&quiet))

MUTEX_WAITER(lock_mutex, mutex, pthread_mutex_lock(&mutex))
MUTEX_WAITER(lock_timed, mutex, pthread_mutex_timedlock(&mutex, &real))
MUTEX_WAITER(lock_clock, mutex, pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &monotonic))
MUTEX_WAITER(lock_robust, robust, pthread_mutex_lock(&robust))
TABLE_WAITER(lock_read, pthread_rwlock_rdlock(&table.lock))
TABLE_WAITER(lock_read_timed, pthread_rwlock_timedrdlock(&table.lock, &real))
TABLE_WAITER(lock_read_clock, pthread_rwlock_clockrdlock(&table.lock, CLOCK_REALTIME, &real))
TABLE_WAITER(lock_write, pthread_rwlock_wrlock(&table.lock))
TABLE_WAITER(lock_write_timed, pthread_rwlock_timedwrlock(&table.lock, &real))
TABLE_WAITER(lock_write_clock, pthread_rwlock_clockwrlock(&table.lock, CLOCK_REALTIME, &real))
WAITER(lock_semaphore, REQUIRE(sem_wait(&semaphore) == 0))
WAITER(lock_semaphore_timed, REQUIRE(sem_timedwait(&semaphore, &real) == 0))
WAITER(lock_semaphore_clock, REQUIRE(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &monotonic) == 0))
WAITER(lock_c11, REQUIRE(mtx_lock(&c11_mutex) == thrd_success); mtx_unlock(&c11_mutex))
WAITER(lock_c11_timed, REQUIRE(mtx_timedlock(&c11_mutex, &real) == 0); mtx_unlock(&c11_mutex))
CONDITION_WAITER(idle_condition, pthread_cond_wait(&condition, &quiet))
CONDITION_WAITER(idle_timed, pthread_cond_timedwait(&condition, &quiet, &real))
CONDITION_WAITER(idle_clock, pthread_cond_clockwait(&condition, &quiet, CLOCK_REALTIME, &real))
WAITER(idle_c11, mtx_lock(&c11_quiet); cnd_wait(&c11_condition, &c11_quiet); mtx_unlock(&c11_quiet))
WAITER(idle_barrier, pthread_barrier_wait(&barrier))

#define HOLDER(name, take, release)                      \
    NOINLINE void name(void *(*function)(void *))        \
    {                                                    \
        waiter = 0;                                      \
        take;                                            \
        pthread_t thread = start_thread(function, NULL); \
        await_sleeper(&waiter);                          \
        sleep_ms(30);                                    \
        release;                                         \
        pthread_join(thread, NULL);                      \
    }

HOLDER(hold_mutex, pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex))
HOLDER(hold_robust, pthread_mutex_lock(&robust), pthread_mutex_unlock(&robust))
HOLDER(hold_writing, pthread_rwlock_wrlock(&table.lock), pthread_rwlock_unlock(&table.lock))
HOLDER(hold_reading, pthread_rwlock_rdlock(&table.lock), pthread_rwlock_unlock(&table.lock))
HOLDER(hold_semaphore, , sem_post(&semaphore))
HOLDER(hold_c11, mtx_lock(&c11_mutex), mtx_unlock(&c11_mutex))
HOLDER(signal_late, , pthread_cond_signal(&condition); cnd_signal(&c11_condition))
HOLDER(arrive_late, , pthread_barrier_wait(&barrier))

NOINLINE void uncontended(void)
{
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
        pthread_mutex_lock(&robust);
        pthread_mutex_unlock(&robust);
        sem_post(&semaphore);
        sem_wait(&semaphore);
    }
    sleep_ms(20);
}

int main(void)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &kind);
    sem_init(&semaphore, 0, 0);
    mtx_init(&c11_mutex, mtx_timed);
    mtx_init(&c11_quiet, mtx_plain);
    cnd_init(&c11_condition);
    pthread_barrier_init(&barrier, NULL, 2);

    hold_mutex(lock_mutex), hold_mutex(lock_timed), hold_mutex(lock_clock);
    hold_robust(lock_robust);
    hold_writing(lock_read), hold_writing(lock_read_timed), hold_writing(lock_read_clock);
    hold_reading(lock_write), hold_reading(lock_write_timed), hold_reading(lock_write_clock);
    hold_semaphore(lock_semaphore), hold_semaphore(lock_semaphore_timed);
    hold_semaphore(lock_semaphore_clock);
    hold_c11(lock_c11), hold_c11(lock_c11_timed);
    signal_late(idle_condition), signal_late(idle_timed), signal_late(idle_clock);
    signal_late(idle_c11);
    arrive_late(idle_barrier);
    uncontended();
}
