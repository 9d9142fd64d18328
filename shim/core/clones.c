#include "shim/core/clones.h"

#include "shim/core/thread_registry.h"
#include "shim/file/state.h"
#include "shim/os/private.h"

/* The owner is the thread whose storage this is. */
static THREAD_LOCAL struct {
    struct thread *owner;
    struct clone *clones; /* Kept for reuse. */
    uint32_t owner_tid;
    uint32_t process; /* 0 while nothing is shared. */
    uint32_t added;
    bool tid_is_ambiguous; /* A child has the owner's number, in another PID namespace. */
    bool owner_forks;
} shared;

/* Tells this process from its ancestors. The PID may not, across namespaces. */
static uint32_t process_number(void)
{
    static uint32_t last;
    uint32_t none = 0;
    if (!LOAD(wiped->number))
        SWAP_IF(wiped->number, none, __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED));
    return wiped->number;
}

/* glibc gives each of its threads a list of robust mutexes. A new task has none. */
static bool is_pthread(void)
{
    void *list = NULL;
    size_t size;
    SYS(SYS_get_robust_list, 0, &list, &size);
    return list;
}

static bool is_owner(uint32_t tid)
{
    return tid == shared.owner_tid && (!LOAD(shared.tid_is_ambiguous) || is_pthread());
}

static void stop_sharing(struct thread *thread)
{
    this_thread = thread;
    IN_ORDER();
    shared.process = 0;
}

struct thread **clones_thread_place(void)
{
    if (unlikely(shared.process) && shared.process != process_number()) {
        shared.clones = NULL;
        stop_sharing(shared.owner_forks ? shared.owner : NULL);
    }
    if (likely(!shared.process))
        return &this_thread;
    uint32_t tid = (uint32_t)SYS(SYS_gettid);
    if (is_owner(tid))
        return &shared.owner;
    for (struct clone *clone = LOAD(shared.clones); clone; clone = clone->next)
        if (clone->records && clone->tid == tid)
            return &clone->thread;
    return NULL;
}

static void start_sharing(void)
{
    shared.owner = this_thread;
    shared.owner_tid = (uint32_t)SYS(SYS_gettid);
    shared.tid_is_ambiguous = shared.owner_forks = false;
    shared.process = process_number();
    this_thread = NULL;
}

static struct clone *claim_record(void)
{
    for (struct clone *clone = LOAD(shared.clones); clone; clone = clone->next) {
        uint32_t dead = false;
        if (SWAP_IF(clone->is_alive, dead, true))
            return clone;
    }
    /* Without memory, one that never ends. Any thread may use it, as it leads to no other. */
    static struct clone endless = {.is_alive = true};
    struct clone *clone = private_allocate(sizeof *clone);
    if (!clone) {
        PUBLISH(shared.clones, &endless);
        return NULL;
    }
    clone->is_alive = true;
    PUSH_SHARED(shared.clones, clone, next);
    return clone;
}

struct clone *clone_add(bool records)
{
    if (clones_thread_place() == &this_thread)
        start_sharing();
    struct clone *clone = claim_record();
    __atomic_fetch_add(&shared.added, 1, __ATOMIC_SEQ_CST);
    if (clone) {
        clone->tid = 0;
        clone->thread = NULL;
        clone->records = records;
    }
    return clone;
}

void clone_started(struct clone *clone)
{
    clone->tid = (uint32_t)SYS(SYS_gettid);
    if (clone->tid == shared.owner_tid)
        PUBLISH(shared.tid_is_ambiguous, true);
}

void clone_remove(struct clone *clone)
{
    if (clone->thread)
        thread_registry_abandon(clone->thread);
    clone->records = false;
    PUBLISH(clone->is_alive, false);
}

static bool has_no_clones(void)
{
    uint32_t added = LOAD(shared.added);
    for (struct clone *clone = LOAD(shared.clones); clone; clone = clone->next)
        if (LOAD(clone->is_alive))
            return false;
    /* A child may have made another, and ended, during the search. */
    return added == LOAD(shared.added);
}

void clones_check_ended(void)
{
    if (likely(!shared.process) || !has_no_clones())
        return;
    uint64_t mask = signals_block();
    if (clones_thread_place() == &shared.owner && has_no_clones())
        stop_sharing(shared.owner);
    signals_restore(mask);
}

void clones_before_fork(void)
{
    shared.owner_forks = clones_thread_place() == &shared.owner;
}
