/* Scenes in which the heap's figures are known: holds SCENE [COUNT] */
#include "testing.h"

#include <dlfcn.h>
#include <locale.h>
#include <semaphore.h>
#include <signal.h>
#include <treeprof.h>

enum {
    RING = 1024
};

static void *volatile sink;
static long count;

/* Each block is large enough to link to the next. */
#define KEEPER(name)                                           \
    static NOINLINE void *name(long blocks, size_t size)       \
    {                                                          \
        void *list = NULL;                                     \
        for (long i = 0; i < blocks; i++) {                    \
            void **block = malloc(size);                       \
            REQUIRE(block);                                    \
            *block = list;                                     \
            list = block;                                      \
        }                                                      \
        __asm__ volatile("# " #name : : "r"(list) : "memory"); \
        return list;                                           \
    }
KEEPER(load_cache)
KEEPER(lose_track)
KEEPER(keep_small)
KEEPER(keep_medium)
KEEPER(keep_large)

HELPER void free_list(void **list)
{
    for (void **next; list; list = next) {
        next = *list;
        free(list);
    }
}

static NOINLINE void churn(long times, size_t size)
{
    for (long i = 0; i < times; i++) {
        sink = malloc(size);
        free(sink);
    }
}

/* The path that allocates most holds nothing at the peak. */
static void story(void)
{
    churn(1000, 100000);
    void *cache = load_cache(count, 10000);
    treeprof_snapshot("full.snapshot");
    free_list(cache);
    sink = lose_track(3, 1000);
    treeprof_snapshot("emptied.snapshot");
}

static void *idle(void *unused)
{
    return unused;
}

static NOINLINE void use_runtime(void)
{
    time_t now = 0;
    printf("%d %d\n", localtime(&now) != NULL, setlocale(LC_ALL, "C.UTF-8") != NULL);
    sink = dlopen("libm.so.6", RTLD_NOW);
    run_thread(idle, NULL);
}

static NOINLINE void lose_copy(void)
{
    sink = strdup("twenty bytes of text");
}

static NOINLINE void lose_files(void)
{
    for (int i = 0; i < 30; i++)
        sink = fopen("/dev/null", "r");
}

static void runtime(void)
{
    lose_files();
    use_runtime();
    lose_copy();
}

static void sizes(void)
{
    sink = keep_small(count, 24);
    sink = keep_medium(count / 100, 3000);
    sink = keep_large(10, 1000000);
    churn(count, 40);
}

static void many(void)
{
    sink = keep_small(count, 24);
    note_memory();
}

static void repeats(void)
{
    for (long i = 0; i < count; i++)
        free_list(keep_small(10, 24));
}

static void *one_block(void *unused)
{
    return unused ? NULL : keep_small(1, 24);
}

/* Each thread's block outlives it, and all but the last are freed. */
static void threads(void)
{
    for (long i = 0; i < count; i++) {
        void *block;
        REQUIRE(pthread_join(start_thread(one_block, NULL), &block) == 0);
        free(sink);
        sink = block;
    }
}

static void *rings[2][RING];

static void *swap_blocks(void *side)
{
    unsigned long state = (unsigned long)side;
    for (long i = 0; i < count; i++) {
        unsigned choice = next_random(&state);
        free(__atomic_exchange_n(&rings[choice % 2][choice / 2 % RING], malloc(64),
                                 __ATOMIC_ACQ_REL));
    }
    return NULL;
}

/* Two threads that free each other's blocks. */
static void swaps(void)
{
    pthread_t other = start_thread(swap_blocks, (void *)1);
    swap_blocks((void *)2);
    pthread_join(other, NULL);
}

static void *churn_for_ever(void *unused)
{
    for (;;)
        churn(1000, 64);
    return unused;
}

static void forks(void)
{
    start_thread(churn_for_ever, NULL);
    for (long i = 0; i < count; i++) {
        void *inherited = load_cache(1, 100);
        pid_t child = fork();
        if (child == 0) {
            free(inherited);
            sink = lose_track(1, 500);
            _exit(0);
        }
        await_success(child);
        free(inherited);
    }
}

static sem_t suspended, resumed;

static UNTRACED void stand_still(int signal)
{
    (void)signal;
    sem_post(&suspended);
    sem_wait(&resumed);
}

/* As a collector that stops the world does. Some of the signals find the thread in our lock. */
static void suspends(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stand_still, .sa_flags = SA_NODEFER},
              NULL);
    pthread_t other = start_thread(churn_for_ever, NULL);
    churn(1, 64);
    for (long waited = 0; waited < 1000000000 && count-- > 0;) {
        sleep_ms(1);
        pthread_kill(other, SIGUSR1);
        sem_wait(&suspended);
        long start = read_ns(CLOCK_MONOTONIC);
        churn(1, 64);
        waited = read_ns(CLOCK_MONOTONIC) - start;
        sem_post(&resumed);
    }
}

static void grows(void)
{
    sink = load_cache(count, 10000);
    puts("ready");
    fflush(stdout);
    getchar();
    raise(SIGKILL);
}

static void plugin(void)
{
    void *library = dlopen(getenv("PLUGIN"), RTLD_LAZY);
    REQUIRE(library && !dlerror());
    printf("%d\n", ((int (*)(void))dlsym(library, "uses_own_new"))());
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"story", story},   {"runtime", runtime},  {"sizes", sizes},
                  {"many", many},     {"repeats", repeats},  {"threads", threads},
                  {"swaps", swaps},   {"forks", forks},      {"grows", grows},
                  {"plugin", plugin}, {"suspends", suspends}};
    count = argc > 2 ? number(argv[2]) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return 0;
}
