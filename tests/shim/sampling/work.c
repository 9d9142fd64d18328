/* Known amounts of CPU time on known paths. */
#include "scenarios.h"
#include "treeprof.h"

#include <signal.h>
#include <threads.h>
#include <ucontext.h>
#include <zlib.h>

BUSY(heavy, 300)
BUSY(light, 100)
BUSY(brief, 1)

static NOINLINE void phases(void)
{
    heavy();
    light();
    END_OF_FRAME();
}

static inline __attribute__((always_inline)) UNTRACED unsigned long inlined(unsigned long value)
{
    // clang-format off
    for (int i = 0; i < 1000; i++) { value = value * value + 1; __asm__ volatile("" : "+r"(value)); } /* hot line */
    // clang-format on
    return value;
}

static NOINLINE void lines(void)
{
    unsigned long value = 3;
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 200000000)
        for (int i = 0; i < 1000; i++)
            value = inlined(value);
}

static NOINLINE void squeeze(void)
{
    static unsigned char plain[1 << 16], packed[1 << 17];
    unsigned long seed = 1, size = sizeof packed;
    for (size_t i = 0; i < sizeof plain; i++)
        plain[i] = next_random(&seed) % 8;
    REQUIRE(compress2(packed, &size, plain, sizeof plain, 6) == Z_OK);
}

static NOINLINE void library(void)
{
    for (int i = 0; i < 40; i++)
        squeeze();
    note("cpu_ns", read_ns(CLOCK_THREAD_CPUTIME_ID));
}

static NOINLINE void span(void)
{
    TREEPROF_SPAN("packing");
    for (int i = 0; i < 20; i++)
        squeeze();
}

static NOINLINE void *worker(void *unused)
{
    heavy();
    return unused;
}

static NOINLINE void *deaf_worker(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    heavy();
    return unused;
}

static NOINLINE int standard_worker(void *unused)
{
    heavy();
    return unused != NULL;
}

static NOINLINE void equal_threads(void)
{
    thrd_t standard;
    pthread_t threads[] = {start_thread(worker, NULL), start_thread(deaf_worker, NULL)};
    REQUIRE(thrd_create(&standard, standard_worker, NULL) == thrd_success);
    heavy();
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    thrd_join(standard, NULL);
}

static NOINLINE void *short_worker(void *unused)
{
    brief();
    return unused;
}

static NOINLINE void short_threads(void)
{
    for (int i = 0; i < 1200; i++)
        run_thread(short_worker, NULL);
    note("cpu_ns", read_ns(CLOCK_PROCESS_CPUTIME_ID));
}

static NOINLINE void forks(void)
{
    light();
    pid_t child = fork();
    if (child == 0) {
        heavy();
        exit(0);
    }
    await_success(child);
}

BUSY(before, 100)
BUSY(stopped, 100)
BUSY(after, 100)

static NOINLINE void controlled(void)
{
    before();
    treeprof_reset();
    light();
    treeprof_stop();
    stopped();
    treeprof_start();
    REQUIRE(treeprof_snapshot("snapshot.treeprof") == 0);
    after();
    END_OF_FRAME();
}

static NOINLINE void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        light();
    END_OF_FRAME();
}

static NOINLINE void deep(void)
{
    descend(3000);
    END_OF_FRAME();
}

static NOINLINE void realigned_frame(int size)
{
    _Alignas(64) char fixed[64];
    char *sized = __builtin_alloca(size);
    __asm__ volatile("" : : "r"(fixed), "r"(sized) : "memory");
    light();
    END_OF_FRAME();
}

static NOINLINE void realigned(void)
{
    realigned_frame(getpid() % 100 + 1);
    END_OF_FRAME();
}

static NOINLINE void often(void)
{
    treeprof_sample();
    void *volatile block = malloc(100);
    free(block);
}

static NOINLINE void seldom(void)
{
    treeprof_sample();
    void *volatile block = calloc(10, 100);
    free(block);
}

static NOINLINE void events(void)
{
    for (int i = 0; i < 3000; i++)
        often();
    for (int i = 0; i < 1000; i++)
        seldom();
    END_OF_FRAME();
}

static NOINLINE unsigned long tiny(unsigned long value)
{
    for (int i = 0; i < 40; i++) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

static NOINLINE void call_tiny(long ms)
{
    unsigned long value = 3;
    long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 10000; i++)
            value = tiny(value);
}

static NOINLINE void first_caller(void)
{
    call_tiny(300);
    END_OF_FRAME();
}

static NOINLINE void second_caller(void)
{
    call_tiny(150);
    END_OF_FRAME();
}

static NOINLINE void tiny_calls(void)
{
    first_caller();
    second_caller();
    END_OF_FRAME();
}

LEAF(empty)

static NOINLINE void empty_calls(void)
{
    for (int i = 0; i < 40000000; i++)
        empty();
}

static NOINLINE void coroutine_body(void)
{
    light();
    END_OF_FRAME();
}

static NOINLINE void coroutine(void)
{
    static char stack[1 << 16];
    ucontext_t caller, context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    context.uc_link = &caller;
    makecontext(&context, coroutine_body, 0);
    swapcontext(&caller, &context);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    SCENARIO(phases)
    SCENARIO(lines)
    SCENARIO(library)
    SCENARIO(span)
    SCENARIO(equal_threads)
    SCENARIO(short_threads)
    SCENARIO(forks)
    SCENARIO(controlled)
    SCENARIO(deep)
    SCENARIO(realigned)
    SCENARIO(events)
    SCENARIO(tiny_calls)
    SCENARIO(empty_calls)
    SCENARIO(coroutine)
    return 2;
}
