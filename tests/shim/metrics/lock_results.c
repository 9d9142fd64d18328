/* Prints what lock calls return in odd cases, which the wrappers must not change. */
#include "known.h"

#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>

#define SHOW(call)                                    \
    do {                                              \
        errno = EDOM;                                 \
        int result = (call), error = errno;           \
        printf("%s: %d, %d\n", #call, result, error); \
    } while (0)

static pthread_mutex_t mutex;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t semaphore;
static const struct timespec past = {1, 0}, invalid = {1, -1};
static volatile int waiter;
static sigjmp_buf way_out;

HELPER void make_mutex(int type, int robustness, int protocol)
{
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, type);
    pthread_mutexattr_setrobust(&kind, robustness);
    pthread_mutexattr_setprotocol(&kind, protocol);
    pthread_mutex_init(&mutex, &kind);
}

NOINLINE void relock(int type, int robustness, int protocol)
{
    make_mutex(type, robustness, protocol);
    SHOW(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &past));
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_mutex_lock(&mutex));
    for (int i = 0; i < 3; i++)
        SHOW(pthread_mutex_unlock(&mutex));
}

NOINLINE void *die_holding(void *unused)
{
    pthread_mutex_lock(&mutex);
    return unused;
}

NOINLINE void dead_owner(void)
{
    make_mutex(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
    pthread_join(start_thread(die_holding, NULL), NULL);
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_lock(&mutex));
}

NOINLINE void deadlines(void)
{
    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    SHOW(pthread_rwlock_timedrdlock(&rwlock, &invalid));
    SHOW(pthread_rwlock_clockwrlock(&rwlock, CLOCK_BOOTTIME, &past));
    SHOW(pthread_rwlock_timedwrlock(&rwlock, &past));
    SHOW(pthread_rwlock_rdlock(&rwlock));
    sem_init(&semaphore, 0, 1);
    SHOW(sem_timedwait(&semaphore, &invalid));
    SHOW(sem_clockwait(&semaphore, CLOCK_BOOTTIME, &past));
    SHOW(sem_timedwait(&semaphore, &past));
    SHOW(sem_timedwait(&semaphore, &past));
}

NOINLINE void *cancelled_first(void *unused)
{
    pthread_cancel(pthread_self());
    sem_wait(&semaphore);
    return unused;
}

NOINLINE void clean_up(void *unused)
{
    (void)unused;
    SHOW(pthread_mutex_unlock(&mutex));
}

NOINLINE void *cancelled_waiting(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(clean_up, NULL);
    waiter = gettid();
    pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(1);
    return unused;
}

NOINLINE void cancellation(void)
{
    void *ending;
    sem_post(&semaphore);
    pthread_join(start_thread(cancelled_first, NULL), &ending);
    SHOW(ending == PTHREAD_CANCELED);
    SHOW(sem_trywait(&semaphore));
    make_mutex(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
    pthread_t thread = start_thread(cancelled_waiting, NULL);
    await_sleeper(&waiter);
    sleep_ms(30);
    pthread_cancel(thread);
    pthread_join(thread, &ending);
    SHOW(ending == PTHREAD_CANCELED);
}

HELPER void jump_out(int signal)
{
    siglongjmp(way_out, signal);
}

HELPER void *interrupt(void *thread)
{
    await_sleeper(&waiter);
    sleep_ms(30);
    pthread_kill(*(pthread_t *)thread, SIGALRM);
    return NULL;
}

NOINLINE void interrupted(void)
{
    static pthread_t self;
    self = pthread_self();
    waiter = 0;
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(way_out, 1)) {
        pthread_detach(start_thread(interrupt, &self));
        waiter = gettid();
        sem_wait(&semaphore);
    }
    sleep_ms(200);
}

#if defined(__x86_64__)
int old_init(void *, void *), old_signal(void *), old_wait(void *, pthread_mutex_t *);
int old_timedwait(void *, pthread_mutex_t *, const struct timespec *);
__asm__(".symver old_init, pthread_cond_init@GLIBC_2.2.5\n"
        ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
        ".symver old_wait, pthread_cond_wait@GLIBC_2.2.5\n"
        ".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5");

/* The old kind is one pointer: the new functions would write to what follows. */
static struct {
    void *condition;
    char after[sizeof(pthread_cond_t)];
} old;

NOINLINE void *signal_old(void *unused)
{
    sleep_ms(30);
    pthread_mutex_lock(&mutex);
    old_signal(&old.condition);
    pthread_mutex_unlock(&mutex);
    return unused;
}

NOINLINE void old_condition(void)
{
    static const char zeros[sizeof old.after];
    old_init(&old.condition, NULL);
    pthread_mutex_lock(&mutex);
    SHOW(old_timedwait(&old.condition, &mutex, &past));
    pthread_detach(start_thread(signal_old, NULL));
    SHOW(old_wait(&old.condition, &mutex));
    REQUIRE(memcmp(old.after, zeros, sizeof zeros) == 0);
}
#else
#define old_condition()
#endif

int main(void)
{
    for (int robust = 0; robust < 2; robust++) {
        for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
            relock(PTHREAD_MUTEX_ERRORCHECK, robust, protocol);
            relock(PTHREAD_MUTEX_RECURSIVE, robust, protocol);
        }
    }
    dead_owner();
    deadlines();
    cancellation();
    interrupted();
    old_condition();
}
