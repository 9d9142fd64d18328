#include "shim/features/sampling/watcher.h"

#include "shim/core/cpu_account.h"
#include "shim/core/modules.h"
#include "shim/features/openmp/workers.h"
#include "shim/features/sampling/blocked.h"
#include "shim/file/arena.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/settings.h"
#include "shim/os/task.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    WATCHER_STACK_SIZE = 256 * 1024,
    SHORTEST_INTERVAL_NS = 100000,
    LOCK_TIMEOUT_MS = 10000,
    NS_PER_SECOND = 1000000000
};

static uint32_t start_stop_lock; /* Held while the watcher is started or stopped. */
static uint32_t must_stop, watched_count, watcher_tid;
static uint32_t is_ready;
static pthread_t handle; /* 0 unless it runs. */
static bool has_unknown_waits;

static struct scratch {
    struct sample_stack stack;
    unsigned char page[MIN_PAGE_SIZE];
} * scratch;

static void warn_of_unknown_waits(void)
{
    warn("some waits are shown as [truncated]: ",
         "/proc/self/task/TID/syscall can't be read, as after a change of user or root", NULL);
}

/* Kept open, because a process that has changed its user or root can't open it any more. */
static void follow_syscall_file(struct sampler *sampler)
{
    struct watch *watch = &sampler->watch;
    uint32_t tid = LOAD(watch->thread) ? LOAD(sampler->tid) : 0;
    if (watch->syscall_tid == tid)
        return;
    if (watch->syscall_tid)
        SYS(SYS_close, watch->syscall_file);
    watch->syscall_file = tid ? task_open(tid, "syscall") : -1;
    /* Half of the table stays free, for threads whose file is opened at each poll. */
    if (watch->syscall_file > 0 &&
        (uint64_t)watch->syscall_file > system_limit(RLIMIT_NOFILE) / 2) {
        SYS(SYS_close, watch->syscall_file);
        watch->syscall_file = -1;
    }
    watch->syscall_tid = tid;
}

static enum task_activity activity_of(struct sampler *sampler, struct registers *registers)
{
    enum task_activity activity = task_read_activity(sampler->watch.syscall_file, registers);
    if (activity == TASK_UNKNOWN || sampler->watch.syscall_tid != sampler->tid) {
        int file = task_open(sampler->tid, "syscall");
        activity = task_read_activity(file, registers);
        SYS(SYS_close, file);
    }
    return activity;
}

/* NULL if the thread is not blocked, or ran while its stack was read. */
static struct live_blocked *find_blocked_stack(struct sampler *sampler, uint64_t cpu_ns)
{
    const struct track *track = sampler->watch.thread->track;
    struct stack_origin origin = {.peeker.copy = scratch->page};
    enum task_activity activity = activity_of(sampler, &origin.registers);
    /* Where the kernel won't tell, a thread that has not run since the last poll is waiting. */
    bool waits = activity == TASK_UNKNOWN ? cpu_ns && cpu_ns == sampler->watch.cpu_ns
                                          : activity == TASK_BLOCKED;
    if (!waits || hook_is_running(LOAD(sampler->watch.thread->hook_state)))
        return NULL;
    struct live_tree *tree = track->tree;
    /* The thread may wake and leave its code at any moment, and then a dlclose may unmap that. */
    bool may_read_code = modules_hold();
    sampler->watch.lacks_stack = !may_read_code;
    if (!may_read_code)
        origin.registers = (struct registers){0};
    stack_walk(&scratch->stack, track, &origin);
    if (may_read_code)
        modules_release();
    if (activity == TASK_UNKNOWN || !may_read_code) {
        scratch->stack.frames[0] =
            (struct stack_frame){.key = live_key(LIVE_NODE_MARKER, LIVE_MARKER_TRUNCATED, 0)};
        scratch->stack.count = 1;
    }
    if (activity == TASK_UNKNOWN && !has_unknown_waits) {
        warn_of_unknown_waits(); /* For the profile: the watcher has no stderr. */
        has_unknown_waits = true;
    }
    struct live_node *idle = worker_idle_node(sampler->watch.thread);
    scratch->stack.below = idle ? idle : scratch->stack.below;
    if (clock_thread_cpu_ns(sampler->tid) != cpu_ns)
        return NULL;
    struct live_blocked *found = blocked_find(tree, &scratch->stack);
    tree_drop(tree, LIVE_DROPPED_SAMPLES, !found);
    return found;
}

static uint64_t queue_ns_of(uint32_t tid)
{
    uint64_t ns = 0;
    int schedstat = task_open(tid, "schedstat");
    task_read_queue_ns(schedstat, &ns);
    SYS(SYS_close, schedstat);
    return ns;
}

/* A wait that began and ended between two polls is charged to the next wait that is seen. */
static void poll_thread(struct sampler *sampler, bool recording)
{
    struct watch *watch = &sampler->watch;
    uint64_t now = clock_ns(CLOCK_MONOTONIC), cpu_ns = clock_thread_cpu_ns(sampler->tid);
    if (cpu_ns < watch->cpu_ns)
        return;
    if (!recording || watch->thread->track->suppressed) {
        watch->was_blocked = false;
        watch->blocked_in = NULL;
        off_cpu_take_rest(&watch->off_cpu, now, cpu_ns);
        return;
    }
    /* An OpenMP worker passes from a barrier to idleness without waking. */
    struct live_node *idle = worker_idle_node(watch->thread);
    if (cpu_ns != watch->cpu_ns || !watch->was_blocked || watch->lacks_stack ||
        (idle && watch->blocked_in->below != idle)) {
        PUBLISH(watch->off_cpu.queue_ns, queue_ns_of(sampler->tid));
        struct live_blocked *found = find_blocked_stack(sampler, cpu_ns);
        watch->was_blocked = found;
        watch->blocked_in = found ? found : watch->blocked_in;
        watch->cpu_ns = cpu_ns;
    }
    if (watch->was_blocked)
        blocked_add(watch->blocked_in,
                    ns_to_ticks(off_cpu_take_rest(&watch->off_cpu, now, cpu_ns)));
}

static void poll_threads(void)
{
    bool recording = !LOAD(arena->process.control.stopped);
    for (struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next) {
        uint32_t unlocked = 0;
        follow_syscall_file(sampler);
        if (!LOAD(sampler->watch.thread) || !SWAP_IF(sampler->watch.lock, unlocked, 1))
            continue;
        if (sampler->watch.thread)
            poll_thread(sampler, recording);
        PUBLISH(sampler->watch.lock, 0);
    }
}

/* Gives the watcher an empty descriptor table, so that it can't disturb the program's. */
static bool unshare_descriptors(void)
{
    enum {
        UNSHARE_FIRST = 2
    };
    if (SYS(SYS_close_range, 0, ~0U, UNSHARE_FIRST) == 0)
        return true;
    if (SYS(SYS_unshare, CLONE_FILES) < 0)
        return false;
    for (uint64_t fd = system_limit(RLIMIT_NOFILE); fd-- > 0;)
        SYS(SYS_close, fd);
    return true;
}

static bool prepare_descriptors(void)
{
    bool has_table = unshare_descriptors();
    for (struct sampler *sampler = samplers_first(); sampler && has_table;
         sampler = sampler->next) {
        sampler->watch.syscall_tid = 0;
        sampler->watch.syscall_file = -1;
        follow_syscall_file(sampler);
    }
    PUBLISH(is_ready, true);
    SYS(SYS_futex, &is_ready, FUTEX_WAKE_PRIVATE, 1);
    return has_table;
}

static void *watch_threads(void *unused)
{
    (void)unused;
    thread_mute();
    PUBLISH(watcher_tid, (uint32_t)SYS(SYS_gettid));
    SYS(SYS_prctl, PR_SET_NAME, "treeprof");
    if (!prepare_descriptors()) {
        warn("can't sample blocked threads: ", "the kernel refuses close_range and unshare", NULL);
        return NULL;
    }
    uint64_t ns = settings.options.interval;
    ns = ns < SHORTEST_INTERVAL_NS ? SHORTEST_INTERVAL_NS : ns;
    struct timespec interval = {(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
    for (uint64_t excluded_ns = 0; !LOAD(must_stop);) {
        SYS(SYS_futex, &must_stop, FUTEX_WAIT_PRIVATE, 0, &interval);
        poll_threads();
        uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        cpu_account_exclude(cpu_ns - excluded_ns);
        excluded_ns = cpu_ns;
    }
    return NULL;
}

bool watcher_is_calling(void)
{
    return pthread_self() == LOAD(handle);
}

uint64_t watcher_cpu_ns(void)
{
    uint32_t tid = LOAD(watcher_tid);
    return tid ? clock_thread_cpu_ns(tid) : 0;
}

/* With all signals blocked, so that the program's own threads receive them. */
static bool create_thread(void)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WATCHER_STACK_SIZE);
    pthread_attr_setsigmask_np(&attributes, &all);
    int error = pthread_create(&handle, &attributes, watch_threads, NULL);
    /* Thread-local variables are carved out of the stack, and may be large. */
    if (error && pthread_attr_setstacksize(&attributes, (size_t)256 * WATCHER_STACK_SIZE) == 0)
        error = pthread_create(&handle, &attributes, watch_threads, NULL);
    pthread_attr_destroy(&attributes);
    handle = error ? 0 : handle;
    return !error;
}

/* NULL, or why it failed. */
static const char *try_to_start(void)
{
    if (!scratch)
        scratch = system_map(sizeof *scratch);
    if (!scratch)
        return "out of memory";
    uintptr_t word;
    if (!peek(&(struct peeker){.copy = scratch->page}, (uintptr_t)scratch, &word, sizeof word))
        return "process_vm_readv is not allowed";
    is_ready = false;
    if (!create_thread())
        return "no thread can be started";
    /* The program's next step may be to change its user. */
    SYS(SYS_futex, &is_ready, FUTEX_WAIT_PRIVATE, false, &(struct timespec){.tv_sec = 1});
    return NULL;
}

void watcher_start(void)
{
    static bool failed;
    if (!process_has_profile() || !lock_within(&start_stop_lock, LOCK_TIMEOUT_MS))
        return;
    if (!handle && !failed && LOAD(watched_count)) {
        must_stop = false;
        thread_mute();
        const char *failure = try_to_start();
        thread_unmute();
        failed = failure;
        if (failure)
            warn("can't sample blocked threads: ", failure, NULL);
    }
    unlock(&start_stop_lock);
}

/* After pthread_exit in main, the last thread to end calls exit. That must not be the watcher. */
static void stop_if_idle(void)
{
    if (!lock_within(&start_stop_lock, LOCK_TIMEOUT_MS))
        return;
    if (handle && !LOAD(watched_count)) {
        PUBLISH(must_stop, true);
        SYS(SYS_futex, &must_stop, FUTEX_WAKE_PRIVATE, 1);
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        pthread_join(handle, NULL);
        pthread_setcancelstate(cancel_state, NULL);
        handle = 0;
    }
    unlock(&start_stop_lock);
}

void watcher_forget_parent(void)
{
    start_stop_lock = watched_count = watcher_tid = 0;
    handle = 0;
    has_unknown_waits = false;
}

void watch_begin(struct sampler *sampler, struct thread *thread)
{
    struct watch *watch = &sampler->watch;
    if (watch->thread)
        return;
    static bool warned;
    char line[2];
    if (!task_read(0, "syscall", line, sizeof line) &&
        !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        warn_of_unknown_waits();
    off_cpu_start(&watch->off_cpu);
    watch->cpu_ns = 0;
    watch->was_blocked = false;
    watch->blocked_in = NULL;
    __atomic_fetch_add(&watched_count, 1, __ATOMIC_ACQ_REL);
    PUBLISH(watch->thread, thread);
}

void watch_end(struct sampler *sampler)
{
    struct watch *watch = &sampler->watch;
    struct thread *thread = watch->thread;
    if (!thread)
        return;
    bool taken = lock_within(&watch->lock, LOCK_TIMEOUT_MS);
    PUBLISH(watch->thread, NULL);
    if (taken) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        uint64_t rest = off_cpu_take_rest(&watch->off_cpu, now, clock_ns(CLOCK_THREAD_CPUTIME_ID));
        if (watch->blocked_in && thread_is_recording(thread))
            blocked_add(watch->blocked_in, ns_to_ticks(rest));
        blocked_move_into_tree(&thread->own, &sampler->stack);
        PUBLISH(watch->lock, 0);
    }
    if (__atomic_sub_fetch(&watched_count, 1, __ATOMIC_ACQ_REL) == 0)
        stop_if_idle();
}
