/*
 * Makes random calls in random ways, gives random commands, and counts its own calls by path.
 * Usage: counted TREEPROF SEED [WAY...]. At each check it prints a line of the profiles that
 * together hold those calls, and then a line for each path: "ID PARENT NAME CALLS".
 */
#include "testing.h"
#include "treeprof.h"

#include <malloc.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
    ROUNDS = 6,
    THREADS = 3,
    STEPS = 300, /* Calls of one task in one round. */
    DEEPEST = 40,
    HANDLER_FUNCTIONS = 2,
    PATH_SLOTS = 1 << 15,
    STACK_SIZE = 512 * 1024
};

// clang-format off
#define EIGHT(X, row) X(row##0) X(row##1) X(row##2) X(row##3) X(row##4) X(row##5) X(row##6) X(row##7)
#define FUNCTIONS(X) EIGHT(X, a) EIGHT(X, b) EIGHT(X, c) EIGHT(X, d) EIGHT(X, e) EIGHT(X, f)
// clang-format on
/* Paths are counted from the nearest of these, or else from main. */
#define ROOTS(X) X(in_thread) X(in_handler) X(in_clone) X(in_coroutine)

#define ID(name) ID_##name,
#define NAME(name) #name,
enum {
    FUNCTIONS(ID) FUNCTION_COUNT,
    ROOTS(ID) ID_span,
    ID_tiny
};
static const char *const names[] = {FUNCTIONS(NAME) "", ROOTS(NAME) "span", "tiny"};

/* Passed down, not thread-local: a child of clone() shares that with its parent. */
struct task {
    unsigned long random;
    int steps;
    unsigned functions; /* How many of them it calls. */
    bool is_plain;      /* It only makes calls. */
    jmp_buf *target;
};

static struct path {
    uint32_t key; /* The parent's slot and the function, plus one. */
    uint32_t calls;
} paths[PATH_SLOTS];

static char *command, **ways;
static bool recording, may_take;
static char taken[4096];
static unsigned file_count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(64) char stacks[THREADS + 3][STACK_SIZE];

static UNTRACED bool has(const char *way)
{
    for (char **each = ways; *each; each++)
        if (strcmp(*each, way) == 0)
            return true;
    return false;
}

/* Slot 0 stands for the root. */
static UNTRACED uint32_t count(uint32_t parent, uint32_t function)
{
    uint32_t key = (parent << 8 | function) + 1;
    for (uint32_t at = key * 2654435761U >> 8;; at++) {
        uint32_t slot = at % (PATH_SLOTS - 1) + 1, found = 0;
        if (__atomic_compare_exchange_n(&paths[slot].key, &found, key, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED) ||
            found == key) {
            __atomic_fetch_add(&paths[slot].calls, recording, __ATOMIC_RELAXED);
            return slot;
        }
    }
}

static UNTRACED void forget_counts(void)
{
    for (size_t slot = 0; slot < PATH_SLOTS; slot++)
        paths[slot].calls = 0;
    taken[0] = '\0';
}

static UNTRACED void print_check(const char *file)
{
    printf("check %s%s\n", taken, file);
    for (uint32_t slot = 1; slot < PATH_SLOTS; slot++) {
        uint32_t key = paths[slot].key - 1;
        if (paths[slot].key)
            printf("%u %u %s %u\n", slot, key >> 8, names[key & 255], paths[slot].calls);
    }
    fflush(stdout);
}

static UNTRACED void print_last_check(void)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    print_check(pid);
}

static UNTRACED void act(struct task *task, uint32_t path, int depth);

#define DEFINE(name)                                                         \
    static NOINLINE void name(struct task *task, uint32_t parent, int depth) \
    {                                                                        \
        act(task, count(parent, ID_##name), depth);                          \
    }
FUNCTIONS(DEFINE)

#define ADDRESS(name) name,
static void (*const functions[])(struct task *, uint32_t, int) = {FUNCTIONS(ADDRESS)};

/* Hot and short, for adaptive mode. */
LEAF(tiny)

static UNTRACED void call_tiny(uint32_t parent, unsigned times)
{
    struct path *path = &paths[count(parent, ID_tiny)];
    __atomic_fetch_add(&path->calls, recording ? times - 1 : 0, __ATOMIC_RELAXED);
    for (unsigned i = 0; i < times; i++)
        tiny();
}

static UNTRACED void call_any(struct task *task, uint32_t path, int depth)
{
    task->steps--;
    functions[next_random(&task->random) % task->functions](task, path, depth + 1);
}

static UNTRACED NOINLINE void call_and_catch(struct task *task, uint32_t path, int depth)
{
    jmp_buf target, *outer = task->target;
    task->target = &target;
    if (!setjmp(target))
        call_any(task, path, depth);
    task->target = outer;
}

static UNTRACED void use_libc(void)
{
    pthread_mutex_lock(&mutex);
    void *volatile block = malloc(64);
    free(block);
    pthread_mutex_unlock(&mutex);
    REQUIRE(write(STDOUT_FILENO, "", 0) == 0);
    treeprof_sample();
}

static UNTRACED void act(struct task *task, uint32_t path, int depth)
{
    unsigned choice = task->is_plain ? 0 : next_random(&task->random) % 64;
    if (choice == 1 && has("jumps")) {
        call_and_catch(task, path, depth);
    } else if (choice == 2 && task->target) {
        longjmp(*task->target, 1);
    } else if (choice == 3 && has("spans")) {
        TREEPROF_SPAN("span");
        call_any(task, count(path, ID_span), depth);
    } else if (choice == 4) {
        use_libc();
    } else if (choice == 5) {
        call_tiny(path, has("hot") ? 1500 : 3);
    }
    while (task->steps > 0 && depth < DEEPEST && next_random(&task->random) % 2)
        call_any(task, path, depth);
}

static UNTRACED void work(struct task *task, uint32_t path)
{
    while (task->steps > 0)
        call_any(task, path, 0);
}

static UNTRACED struct task new_task(unsigned long *random, int steps, bool is_plain)
{
    return (struct task){next_random(random), steps, FUNCTION_COUNT, is_plain, NULL};
}

static void *in_thread(void *task)
{
    work(task, count(0, ID_in_thread));
    return NULL;
}

static int in_clone(void *task)
{
    work(task, count(0, ID_in_clone));
    return 0;
}

static void in_handler(int signal)
{
    struct task task = {(unsigned long)signal, 3, HANDLER_FUNCTIONS, true, NULL};
    work(&task, count(0, ID_in_handler));
}

static ucontext_t caller, coroutine;
static struct task coroutine_task;

static void in_coroutine(void)
{
    uint32_t path = count(0, ID_in_coroutine);
    call_any(&coroutine_task, path, 0);
    swapcontext(&coroutine, &caller);
    work(&coroutine_task, path);
}

static UNTRACED void run_coroutine(unsigned long *random)
{
    coroutine_task = new_task(random, STEPS / 10, true);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stacks[THREADS], .ss_size = STACK_SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, in_coroutine, 0);
    swapcontext(&caller, &coroutine);
    swapcontext(&caller, &coroutine);
}

static UNTRACED void set_timer(long microseconds)
{
    struct timeval interval = {0, microseconds};
    setitimer(ITIMER_REAL, &(struct itimerval){interval, interval}, NULL);
}

/* NULL if it failed, as it may at a limit. */
static UNTRACED const char *save(int (*how)(const char *))
{
    static char name[32];
    snprintf(name, sizeof name, "%d-%u.snapshot", getpid(), file_count++);
    return how(name) == 0 ? name : NULL;
}

static UNTRACED void take(void)
{
    const char *name = save(treeprof_take);
    size_t length = strlen(taken);
    if (name)
        snprintf(taken + length, sizeof taken - length, "%s ", name);
}

static UNTRACED pthread_t start_on_stack(struct task *task, char *stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, STACK_SIZE);
    REQUIRE(pthread_create(&thread, &attributes, in_thread, task) == 0);
    return thread;
}

static UNTRACED void run_round(unsigned long *random)
{
    struct task tasks[THREADS], own = new_task(random, STEPS, false);
    struct task cloned = new_task(random, STEPS, true);
    pthread_t threads[THREADS];
    int thread_count = has("threads") ? THREADS : 0;
    set_timer(has("signals") ? 300 : 0);
    for (int i = 0; i < thread_count; i++) {
        tasks[i] = new_task(random, STEPS, false);
        threads[i] = start_on_stack(&tasks[i], stacks[i]);
    }
    int flags = CLONE_VM | SIGCHLD | (next_random(random) % 2 ? CLONE_VFORK : 0);
    pid_t child = has("clones") ? clone(in_clone, stacks[THREADS + 2], flags, &cloned) : 0;
    if (may_take && next_random(random) % 3 == 0)
        take();
    work(&own, 0);
    if (has("coroutines"))
        run_coroutine(random);
    if (child)
        await_success(child);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    set_timer(0);
}

/* Through `treeprof ctl`. 0 unless that failed, as it does at a limit. */
static UNTRACED int control(const char *action, const char *file)
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    char *arguments[] = {command, "ctl", pid, (char *)action, (char *)file, NULL};
    pid_t child;
    int status = -1;
    if (posix_spawn(&child, command, NULL, NULL, arguments, (char *[]){NULL}) == 0)
        waitpid(child, &status, 0);
    return status;
}

static UNTRACED int snapshot_from_outside(const char *file)
{
    return control("snapshot", file);
}

/* Between rounds, when nothing else runs and the counts are certain. */
static UNTRACED void give_command(unsigned long *random)
{
    unsigned choice = next_random(random) % 6;
    bool from_outside = next_random(random) % 2;
    if (choice == 0 && recording) {
        if (!from_outside || control("stop", NULL) != 0)
            treeprof_stop();
    } else if (choice <= 2 && !recording) {
        if (!from_outside || control("start", NULL) != 0)
            treeprof_start();
    } else if (choice == 3) {
        if (!from_outside || control("reset", NULL) != 0)
            treeprof_reset();
        forget_counts();
    } else if (choice >= 4) {
        const char *name = save(from_outside ? snapshot_from_outside : treeprof_snapshot);
        if (name)
            print_check(name);
    }
    recording = treeprof_is_running();
}

static UNTRACED void run_child(unsigned long *random)
{
    pid_t child = next_random(random) % 2 ? fork() : _Fork();
    if (child != 0) {
        await_success(child);
        return;
    }
    forget_counts();
    struct task task = new_task(random, STEPS, true);
    work(&task, 0);
    print_last_check();
    _exit(0);
}

static UNTRACED void use_up_limits(void)
{
    static const struct {
        const char *way;
        int resource;
    } limits[] = {{"no-address-space", RLIMIT_AS},
                  {"no-data", RLIMIT_DATA},
                  {"no-descriptors", RLIMIT_NOFILE},
                  {"no-file-size", RLIMIT_FSIZE},
                  {"no-timers", RLIMIT_SIGPENDING}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (has(limits[i].way))
            REQUIRE(setrlimit(limits[i].resource, &(struct rlimit){1, 1}) == 0);
}

/* Takes the heap and stack that the program itself needs, before any limit is used up. */
static UNTRACED NOINLINE void reserve_memory(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    void *volatile heap = malloc(1 << 20);
    free(heap);
    volatile char stack[STACK_SIZE];
    stack[0] = 0;
    (void)stack;
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 3);
    unsigned long random = (unsigned long)number(argv[2]);
    command = argv[1];
    ways = argv + 3;
    reserve_memory();
    recording = treeprof_is_running();
    may_take = has("takes");
    struct sigaction action = {.sa_handler = in_handler, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    unsigned limited_round = next_random(&random) % ROUNDS;
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (round == limited_round)
            use_up_limits();
        run_round(&random);
        if (has("forks") && round % 3 == 1)
            run_child(&random);
        if (has("commands"))
            give_command(&random);
    }
    print_last_check();
    if (has("killed"))
        raise(SIGKILL);
    return 0;
}
