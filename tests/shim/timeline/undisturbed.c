/*
 * Has traces delivered and its tree visited, and requires that nothing else about it has changed.
 * The argument names a scene.
 */
#include "testing.h"
#include "treeprof.h"

#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

LEAF(step)

static volatile sig_atomic_t traces, requests_visited, child_signals;

static NOINLINE void request(void)
{
    step();
}

static void count_trace(const struct treeprof_trace *trace, void *context)
{
    (void)context;
    traces += strcmp(trace->name, "request") == 0;
}

static int count_request(const struct treeprof_node *node, void *context)
{
    (void)context;
    requests_visited += strcmp(node->name, "request") == 0;
    return 0;
}

static void count_child_signal(int signal)
{
    (void)signal;
    child_signals++;
}

static void use_names(void)
{
    traces = requests_visited = 0;
    REQUIRE(treeprof_on_trace("request", count_trace, NULL) == 0);
    request();
    request();
    REQUIRE(treeprof_visit(count_request, NULL) == 0);
    REQUIRE(traces == 2 && requests_visited >= 1);
}

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module, (void)size;
    ++*(long *)count;
    return 0;
}

struct state {
    long heap, modules, descriptors;
    sigset_t blocked, pending;
};

static void read_state(struct state *state)
{
    memset(state, 0, sizeof *state);
    state->heap = (long)mallinfo2().uordblks;
    dl_iterate_phdr(count_module, &state->modules);
    for (int fd = 0; fd < 256; fd++)
        state->descriptors += fcntl(fd, F_GETFD) >= 0;
    sigprocmask(SIG_BLOCK, NULL, &state->blocked);
    sigpending(&state->pending);
}

static void unchanged(void)
{
    struct state before;
    struct state after;
    signal(SIGCHLD, count_child_signal);
    read_state(&before);
    errno = EDOM;
    use_names();
    REQUIRE(errno == EDOM);
    read_state(&after);
    REQUIRE(memcmp(&before, &after, sizeof before) == 0);
    REQUIRE(wait(NULL) == -1 && errno == ECHILD && child_signals == 0);
}

static void subreaper(void)
{
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    unchanged();
}

static void no_descriptors_left(void)
{
    use_names();
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    use_names();
}

static void small_stack(void)
{
    static struct {
        char data[256 << 10], stack[8 << 10];
    } memory;
    ucontext_t caller;
    ucontext_t coroutine;
    memset(memory.data, 'x', sizeof memory.data);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory.stack, .ss_size = sizeof memory.stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, use_names, 0);
    swapcontext(&caller, &coroutine);
    REQUIRE(memory.data[0] == 'x' && !memcmp(memory.data, memory.data + 1, sizeof memory.data - 1));
}

static void request_from_handler(int signal)
{
    (void)signal;
    request();
}

static void in_handler(void)
{
    REQUIRE(treeprof_on_trace("request", count_trace, NULL) == 0);
    signal(SIGUSR1, request_from_handler);
    raise(SIGUSR1);
    REQUIRE(traces == 1);
}

static void *use_names_while_cancelled(void *finished)
{
    pthread_cancel(pthread_self());
    use_names();
    *(int *)finished = 1;
    pthread_testcancel();
    return NULL;
}

static void cancelled(void)
{
    int finished = 0;
    void *result;
    pthread_join(start_thread(use_names_while_cancelled, &finished), &result);
    REQUIRE(finished && result == PTHREAD_CANCELED);
}

static void *request_for_ever(void *unused)
{
    for (;;)
        request();
    return unused;
}

/* Most of the forks happen while the other thread is asking. */
static void forks(void)
{
    use_names();
    start_thread(request_for_ever, NULL);
    for (int i = 0; i < 5; i++) {
        int status = 1;
        if (fork() == 0) {
            use_names();
            _exit(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
}

/* Stops twice, for the test to act on the helper. */
static void pauses(void)
{
    use_names();
    raise(SIGSTOP);
    use_names();
    raise(SIGSTOP);
    execlp("sleep", "sleep", "60", NULL);
}

static void new_pid_namespace(void)
{
    int status = 1;
    REQUIRE(unshare(CLONE_NEWPID) == 0);
    REQUIRE(treeprof_on_trace("request", count_trace, NULL) == -1 && errno == ELIBACC);
    if (fork() == 0)
        _exit(getpid() != 1);
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void no_helper(void)
{
    REQUIRE(treeprof_on_trace("request", count_trace, NULL) == -1 && errno == ELIBACC);
    REQUIRE(treeprof_visit(count_request, NULL) == -1 && errno == ELIBACC);
    request();
}

static void forbid(int system_call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void enter_sandbox(void)
{
    static const int calls[] = {SYS_clone, SYS_execve, SYS_shmget, SYS_shmdt};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        forbid(calls[i]);
}

static void sandbox_first(void)
{
    enter_sandbox();
    no_helper();
    REQUIRE(treeprof_snapshot("now.treeprof") == 0);
}

static void sandbox_later(void)
{
    use_names();
    enter_sandbox();
    use_names();
}

/* As in a container. */
static void inherited_filter(void)
{
    forbid(SYS_reboot);
    execl("/proc/self/exe", "undisturbed", "unchanged", NULL);
    abort();
}

static void inherited_filter_and_sandbox(void)
{
    forbid(SYS_reboot);
    execl("/proc/self/exe", "undisturbed", "sandbox_first", NULL);
    abort();
}

static void chroot_first(void)
{
    REQUIRE(chroot(".") == 0);
    no_helper();
}

static void chroot_later(void)
{
    use_names();
    REQUIRE(chroot(".") == 0);
    use_names();
}

/* The new user may or may not be able to read the installation. */
static void setuid_first(void)
{
    request();
    REQUIRE(setuid(65534) == 0);
    if (treeprof_on_trace("request", count_trace, NULL) == 0) {
        use_names();
        puts("has names");
    }
}

static void setuid_later(void)
{
    use_names();
    REQUIRE(setuid(65534) == 0);
    use_names();
}

static void log_then_reuse_stderr(void)
{
    REQUIRE(dup2(open("log.txt", O_WRONLY | O_CREAT, 0600), 2) == 2);
    REQUIRE(treeprof_on_trace("request", NULL, NULL) == 0);
    request();
    close(2);
    REQUIRE(open("data.txt", O_WRONLY | O_CREAT, 0600) == 2);
    request();
}

static void log_to_broken_pipe(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], 2) == 2 && close(ends[0]) == 0);
    signal(SIGPIPE, SIG_DFL);
    REQUIRE(treeprof_on_trace("request", NULL, NULL) == 0);
    request();
}

static NOINLINE void long_request(void)
{
    for (int i = 0; i < 20000; i++) {
        TREEPROF_SPAN_TAGGED("item", i % 200);
        step();
    }
}

static void print_chart(const struct treeprof_trace *trace, void *context)
{
    (void)context;
    printf("%llu\n%s", (unsigned long long)trace->duration_ns, trace->flame_chart);
}

static void large_trace(void)
{
    REQUIRE(treeprof_on_trace("long_request", print_chart, NULL) == 0);
    long_request();
}

static NOINLINE void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    static char tag[201];
    TREEPROF_SPAN_TAGGED("level", (const char *)memset(tag, 'x', sizeof tag - 1));
    if (depth > 0)
        descend(depth - 1);
}

static NOINLINE void deep_request(void)
{
    descend(3000);
}

static void print_summary(const char *text)
{
    unsigned long long sum = 0;
    for (const char *end = text; (end = strchr(end, '\n')); end++)
        sum += strtoull(memrchr(text, ' ', end - text), NULL, 10);
    printf("%llu %zu %d\n", sum, strlen(text), strstr(text, ";[deeper] ") != NULL);
}

static void print_summaries(const struct treeprof_trace *trace, void *context)
{
    (void)context;
    printf("%llu\n", (unsigned long long)trace->duration_ns);
    print_summary(trace->flame_graph);
    print_summary(trace->flame_chart);
}

static void deep_trace(void)
{
    REQUIRE(treeprof_on_trace("deep_request", print_summaries, NULL) == 0);
    deep_request();
}

int main(int argc, char **argv)
{
#define SCENE(name) \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {SCENE(unchanged),
                  SCENE(subreaper),
                  SCENE(no_descriptors_left),
                  SCENE(small_stack),
                  SCENE(in_handler),
                  SCENE(cancelled),
                  SCENE(forks),
                  SCENE(pauses),
                  SCENE(new_pid_namespace),
                  SCENE(no_helper),
                  SCENE(sandbox_first),
                  SCENE(sandbox_later),
                  SCENE(inherited_filter),
                  SCENE(inherited_filter_and_sandbox),
                  SCENE(chroot_first),
                  SCENE(chroot_later),
                  SCENE(setuid_first),
                  SCENE(setuid_later),
                  SCENE(deep_trace),
                  SCENE(log_then_reuse_stderr),
                  SCENE(log_to_broken_pipe),
                  SCENE(large_trace)};
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].run();
            return 0;
        }
    }
    return 2;
}
