#include "shim/core/thread_registry.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/adaptive/walks.h"
#include "shim/core/clones.h"
#include "shim/core/deferred.h"
#include "shim/core/feature.h"
#include "shim/core/fibers.h"
#include "shim/core/frames.h"
#include "shim/core/recycle.h"
#include "shim/core/timing.h"
#include "shim/core/upcalls.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/settings.h"
#include "shim/os/task.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>

/* For a higher key, pthread_setspecific would call the program's calloc. */
enum {
    KEYS_WITHOUT_ALLOCATION = 32,
    KEY_NOT_MADE = UINT16_MAX,
    KEY_UNUSABLE = KEY_NOT_MADE - 1
};

/* glibc's pthread_key_create, by the name that the shim doesn't wrap. It takes no lock. */
int __pthread_key_create(pthread_key_t *key, void (*destructor)(void *)); /* NOLINT */

static pthread_key_t end_key = KEY_NOT_MADE;
static struct thread *all_threads, *newly_ended;
static struct thread *dying, *spare; /* Under the recycling lock. */
/* A thread that finds no memory for a tree keeps its state here, for its next try. */
static THREAD_LOCAL struct thread *thread_without_tree;

void thread_registry_start(void)
{
    fork_check_start();
    all_threads = newly_ended = dying = spare = NULL;
}

static void note_own_name(struct thread *thread)
{
    char name[16] = "";
    SYS(SYS_prctl, PR_GET_NAME, name);
    tree_set_name(thread->own.tree, name);
}

void thread_registry_read_name(uint32_t tid, struct live_tree *tree)
{
    char name[20];
    size_t length = task_read(tid, "comm", name, sizeof name);
    if (length) {
        name[length - 1] = '\0';
        tree_set_name(tree, name);
    }
}

void thread_registry_rename(pthread_t handle, const char *name)
{
    for (struct thread *thread = process_has_profile() ? LOAD(all_threads) : NULL; thread;
         thread = thread->next)
        if (thread->handle == handle && !thread->ended)
            tree_set_name(thread->own.tree, name);
}

static void mark_ended(struct thread *thread)
{
    thread->ended = true;
    thread->own.tree->state = LIVE_TREE_ENDED;
    PUSH_SHARED(newly_ended, thread, next_ended);
}

void thread_registry_abandon(struct thread *thread)
{
    thread->hook_state = HOOK_STATE_STALE;
    if (!thread->ended)
        mark_ended(thread);
}

/* Other destructors may still make calls, so the state stays this thread's until it is gone. */
static void on_thread_end(void *unused)
{
    (void)unused;
    uint64_t mask = signals_block();
    struct thread *thread = thread_current();
    if (thread && hook_is_running(thread->hook_state))
        thread->hook_state = HOOK_STATE_STALE; /* Cancelled inside a hook. */
    if (!thread && thread_without_tree) {
        PUSH_SHARED(newly_ended, thread_without_tree, next_ended);
        thread_without_tree = NULL;
    }
    thread = thread && process_has_profile() ? thread_enter(CALLER_SP()) : NULL;
    if (thread && !thread->ended) {
        fibers_leave(thread);
        timing_charge(thread);
        frames_close_above(thread, thread->own.frames);
        FEATURES(thread_ended, thread);
        note_own_name(thread);
        mark_ended(thread);
    }
    if (thread)
        thread_leave(thread);
    signals_restore(mask);
    run_deferred();
}

void thread_registry_take_key(void)
{
    pthread_key_t key, none = KEY_NOT_MADE;
    if (LOAD(end_key) != KEY_NOT_MADE)
        return;
    bool made = __pthread_key_create(&key, on_thread_end) == 0;
    bool usable = made && key < KEYS_WITHOUT_ALLOCATION;
    bool is_first = SWAP_IF(end_key, none, usable ? key : KEY_UNUSABLE);
    if (made && !(usable && is_first))
        pthread_key_delete(key);
}

static void await_end(struct thread *thread)
{
    static bool warned;
    thread_registry_take_key();
    if (end_key != KEY_UNUSABLE)
        pthread_setspecific(end_key, thread);
    else if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        warn("the ends of threads can't be seen, so their memory is not reused: ",
             "32 pthread keys were made before treeprof could take one", NULL);
}

static void reap_list(struct thread *list)
{
    for (struct thread *thread = list, *next; thread; thread = next) {
        next = thread->next_ended;
        bool gone = SYS(SYS_tgkill, arena->process.pid, thread->tid, 0) == -ESRCH;
        if (gone)
            recycle_track(&thread->own);
        struct thread **destination = gone ? &spare : &dying;
        thread->next_ended = *destination;
        *destination = thread;
    }
}

static struct thread *reap(bool takes_spare)
{
    if (!recycle_lock())
        return NULL;
    reap_list(__atomic_exchange_n(&dying, NULL, __ATOMIC_RELAXED));
    reap_list(__atomic_exchange_n(&newly_ended, NULL, __ATOMIC_ACQUIRE));
    struct thread *thread = takes_spare ? spare : NULL;
    if (thread)
        spare = thread->next_ended;
    recycle_unlock();
    return thread;
}

void thread_registry_reap(void)
{
    uint64_t mask = signals_block();
    reap(false);
    signals_restore(mask);
}

void thread_registry_wait_for_hooks(void)
{
    /* Long enough for a hook_begin on any other core to become visible here. */
    system_sleep(100000);
    uint64_t epoch = LOAD(arena->process.control.epoch);
    int naps = 0;
    const struct thread *own = thread_current();
    for (struct thread *thread = LOAD(all_threads); thread; thread = thread->next)
        while (thread != own && hook_is_running(LOAD(thread->hook_state)) &&
               LOAD(thread->epoch_seen) < epoch && naps++ < 10000)
            system_sleep(50000);
}

static struct thread *allocate_thread(void)
{
    size_t tables = adaptive_is_on() ? COUNTERS_SIZE + WALKS_SIZE : 0;
    char *pages = system_map(settings.page_size * 2 + tables);
    if (!pages)
        return NULL;
    SYS(SYS_madvise, pages, settings.page_size, MADV_WIPEONFORK);
    return (struct thread *)(pages + settings.page_size - offsetof(struct thread, epoch));
}

static void start_clocks(struct thread *thread, bool forked)
{
    timing_start(thread);
    uint64_t fork_ticks = forked ? process_take_fork_ticks() : 0;
    if (fork_ticks) {
        thread->anchor = (struct live_cpu_reading){fork_ticks, 0};
        thread->anchor_monotonic_ns = arena->process.started_monotonic_ns;
    }
}

struct thread *thread_registry_join(uintptr_t sp)
{
    struct thread **place = clones_thread_place();
    struct thread *thread = *place ? *place : thread_without_tree;
    bool forked = *place;
    if (!thread && (LOAD(newly_ended) || LOAD(dying) || LOAD(spare)))
        thread = reap(true);
    if (!thread)
        thread = allocate_thread();
    thread_without_tree = thread;
    if (!thread)
        return NULL;
    start_clocks(thread, forked);
    thread->tid = (uint32_t)SYS(SYS_gettid);
    await_end(thread);
    if (!recycle_start_tree(&thread->own, NULL, thread->anchor.ticks))
        return NULL;

    struct track *inherited = forked ? thread->track : NULL;
    thread->hook_state = sp;
    thread->epoch = &arena->process.control.epoch;
    thread->control = arena->process.control;
    thread->stopped = thread->control.stopped;
    thread->timed = thread_times_calls();
    thread->track = &thread->own;
    thread->handle = pthread_self();
    thread->ended = false;
    note_own_name(thread);
    if (thread->generation != process_generation)
        PUSH_SHARED(all_threads, thread, next);
    thread->generation = process_generation;
    *place = thread;
    thread_without_tree = NULL;
    adaptive_thread_started(thread);
    FEATURES(thread_started, thread);
    fibers_adopt(thread, inherited, sp);
    return thread;
}
