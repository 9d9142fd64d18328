/* Programs that samplers break. Each checks for itself that nothing has changed. */
#include "scenarios.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>

BUSY(busy, 100)

static char **arguments;

#define LASTS_A_MILLISECOND(call)                             \
    do {                                                      \
        spin_ms(1);                                           \
        long start = read_ns(CLOCK_MONOTONIC);                \
        REQUIRE((call) == 0);                                 \
        REQUIRE(read_ns(CLOCK_MONOTONIC) - start >= 1000000); \
    } while (0)

static NOINLINE void blocking_calls(void)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    for (int i = 0; i < 50; i++) {
        LASTS_A_MILLISECOND(poll(NULL, 0, 1));
        LASTS_A_MILLISECOND(select(0, NULL, NULL, NULL, &(struct timeval){0, 1000}));
        LASTS_A_MILLISECOND(epoll_wait(epoll, &event, 1, 1));
        LASTS_A_MILLISECOND(nanosleep(&(struct timespec){0, 1000000}, NULL));
    }
    busy();
    END_OF_FRAME();
}

/* The last image runs without the shim. */
static NOINLINE void execs(void)
{
    char left[24];
    long count = arguments[2] ? number(arguments[2]) : 12;
    spin_ms(count ? 3 : 30);
    if (!count)
        return;
    REQUIRE(execl("/nonexistent", "none", NULL) == -1);
    if (count == 12)
        busy();
    if (count == 1)
        unsetenv("LD_PRELOAD");
    snprintf(left, sizeof left, "%ld", count - 1);
    REQUIRE(execl("/proc/self/exe", arguments[0], "execs", left, NULL) == 0);
}

static NOINLINE void resets_signals(void)
{
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        signal(signal_number, SIG_DFL);
    busy();
    END_OF_FRAME();
}

static volatile sig_atomic_t caught[NSIG];

static UNTRACED void count_signal(int signal_number)
{
    caught[signal_number]++;
}

static NOINLINE void own_timers(void)
{
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        signal(signal_number, count_signal);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 5000000}}, NULL) == 0);
    REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, 5000}}, NULL) == 0);
    busy();
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        REQUIRE(caught[signal_number] == (signal_number == SIGPROF || signal_number == SIGRTMIN));
}

static NOINLINE void waits_for_any_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    busy();
    REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0, 10000000}) == -1 && errno == EAGAIN);
}

static NOINLINE void reuses_descriptors(void)
{
    enum {
        FILES = 16
    };
    REQUIRE(open("/dev/null", O_RDONLY) == 3);
    closefrom(3);
    for (int fd = 3; fd < FILES; fd++) {
        REQUIRE(open(".", O_TMPFILE | O_RDWR, 0600) == fd);
        REQUIRE(pwrite(fd, "data", 4, 0) == 4);
    }
    busy();
    for (int i = 0; i < 20000; i++)
        REQUIRE(dup(3) == FILES && close(FILES) == 0);
    sleep_ms(10);
    for (int fd = 3; fd < FILES; fd++) {
        struct stat status;
        REQUIRE(fstat(fd, &status) == 0 && status.st_size == 4 && lseek(fd, 0, SEEK_CUR) == 0);
    }
}

static NOINLINE void handler(int signal_number)
{
    (void)signal_number;
    busy();
    END_OF_FRAME();
}

/* Has room for one signal frame, and a guard page below. */
static NOINLINE void small_signal_stack(void)
{
    char *pages = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages, 4096, PROT_NONE) == 0);
    stack_t stack = {.ss_sp = pages + 4096, .ss_size = getauxval(AT_MINSIGSTKSZ) + 2048}, seen;
    REQUIRE(sigaltstack(&stack, NULL) == 0 && sigaltstack(NULL, &seen) == 0);
    REQUIRE(seen.ss_sp == stack.ss_sp && seen.ss_size == stack.ss_size);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    END_OF_FRAME();
}

static NOINLINE void *small_stack_thread(void *unused)
{
    busy();
    return unused;
}

static NOINLINE void small_thread_stack(void)
{
    run_thread_with_stack(small_stack_thread, PTHREAD_STACK_MIN);
}

static UNTRACED void mark_cleaned(void *flag)
{
    *(int *)flag = 1;
}

static NOINLINE void *cancelled_thread(void *cleaned)
{
    pthread_cleanup_push(mark_cleaned, cleaned);
    pause();
    pthread_cleanup_pop(0);
    return NULL;
}

static NOINLINE void cancels(void)
{
    for (int i = 0; i < 3; i++) {
        int cleaned = 0;
        void *result;
        pthread_t thread = start_thread(cancelled_thread, &cleaned);
        sleep_ms(10);
        REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        REQUIRE(result == PTHREAD_CANCELED && cleaned);
    }
    busy();
    END_OF_FRAME();
}

static UNTRACED void *spin_until_cancelled(void *unused)
{
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    for (;;)
        __asm__ volatile("");
    return unused;
}

static NOINLINE void cancels_busy_threads(void)
{
    for (int i = 0; i < 10; i++) {
        void *result;
        pthread_t thread = start_thread(spin_until_cancelled, NULL);
        sleep_ms(8);
        REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        REQUIRE(result == PTHREAD_CANCELED);
    }
    busy();
    END_OF_FRAME();
}

static NOINLINE void forks(void)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 40000000) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        await_success(child);
    }
    busy();
    END_OF_FRAME();
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    arguments = argv;
    SCENARIO(blocking_calls)
    SCENARIO(execs)
    SCENARIO(resets_signals)
    SCENARIO(own_timers)
    SCENARIO(waits_for_any_signal)
    SCENARIO(reuses_descriptors)
    SCENARIO(small_signal_stack)
    SCENARIO(small_thread_stack)
    SCENARIO(cancels)
    SCENARIO(cancels_busy_threads)
    SCENARIO(forks)
    return 2;
}
