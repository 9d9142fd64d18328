#include "shim/core/fibers.h"

#include "shim/core/frames.h"
#include "shim/core/recycle.h"
#include "shim/core/stacks.h"
#include "shim/core/timing.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

enum fiber_state {
    FIBER_SPARE,
    FIBER_WAITING,
    FIBER_RUNNING
};

/* Never freed, so a handle that is used too late still leads to one of these. */
struct treeprof_fiber {
    struct track track;
    struct fiber_stack stack;
    uint32_t state;
    uint32_t started; /* The generation in which it got its tree. */
    struct treeprof_fiber *next_spare;
    char name[LIVE_NAME_SIZE];
};

static uint32_t lock;
static treeprof_fiber *spare;
static bool has_stacks;
static bool switched_by_hand; /* If the program reports switches, contexts are not followed. */
static THREAD_LOCAL uintptr_t left_own_stack_at;
static THREAD_LOCAL bool has_jumped;

void fibers_start(void)
{
    lock = 0;
}

bool fibers_exist(void)
{
    return has_stacks && !switched_by_hand;
}

static treeprof_fiber *running_fiber(struct thread *thread)
{
    return thread->track == &thread->own ? NULL : (treeprof_fiber *)thread->track;
}

static treeprof_fiber *fiber_of_stack(struct fiber_stack *stack)
{
    return stack ? (treeprof_fiber *)((char *)stack - offsetof(treeprof_fiber, stack)) : NULL;
}

static treeprof_fiber *fiber_at(uintptr_t address)
{
    if (!lock_within(&lock, 1000))
        return NULL;
    treeprof_fiber *fiber = fiber_of_stack(stacks_find(address));
    unlock(&lock);
    return fiber;
}

/* allocate, release and give_tree need signals blocked. */

static treeprof_fiber *allocate(const char *name)
{
    treeprof_fiber *fiber = NULL;
    if (lock_within(&lock, 1000)) {
        fiber = spare;
        spare = fiber ? fiber->next_spare : NULL;
        unlock(&lock);
    }
    fiber = fiber ? fiber : private_allocate(sizeof *fiber);
    if (fiber) {
        struct builder builder = builder_on(fiber->name, sizeof fiber->name);
        builder_add(&builder, name);
        fiber->started = 0;
        PUBLISH(fiber->state, FIBER_WAITING);
    }
    return fiber;
}

static void release(treeprof_fiber *fiber)
{
    uint32_t waiting = FIBER_WAITING;
    if (!SWAP_IF(fiber->state, waiting, FIBER_SPARE))
        return;
    bool reusable = !fiber->started;
    if (fiber->started && process_has_profile() && recycle_lock()) {
        recycle_track(&fiber->track);
        recycle_unlock();
        reusable = true;
    }
    if (!lock_within(&lock, 1000))
        return;
    stacks_remove(&fiber->stack);
    if (reusable) {
        fiber->next_spare = spare;
        spare = fiber;
    }
    unlock(&lock);
}

static bool give_tree(treeprof_fiber *fiber, uint64_t now)
{
    if (fiber->started == process_generation)
        return true;
    if (!recycle_start_tree(&fiber->track, fiber->name, now))
        return false;
    if (!fiber->started)
        fiber->track.frames[0].sp = fiber->stack.high ? 0 : UINTPTR_MAX;
    fiber->started = process_generation;
    return true;
}

static bool claim(treeprof_fiber *fiber, uint64_t now)
{
    uint32_t waiting = FIBER_WAITING;
    if (!SWAP_IF(fiber->state, waiting, FIBER_RUNNING))
        return false;
    if (fiber->started == process_generation)
        return true;
    uint64_t mask = signals_block();
    bool has_tree = give_tree(fiber, now);
    signals_restore(mask);
    if (!has_tree)
        PUBLISH(fiber->state, FIBER_WAITING);
    return has_tree;
}

/* The time after `now` is the new track's. */
static void switch_at(struct thread *thread, treeprof_fiber *next, uint64_t now)
{
    treeprof_fiber *previous = running_fiber(thread);
    if (next == previous)
        return;
    if (next && !claim(next, now)) {
        tree_drop(thread->track->tree, LIVE_DROPPED_FIBER_SWITCHES, 1);
        if (!previous)
            return;
        next = NULL;
    }
    thread->track->tree->state = LIVE_TREE_SUSPENDED;
    thread->track = next ? &next->track : &thread->own;
    if (previous)
        PUBLISH(previous->state, FIBER_WAITING);
    track_catch_up(thread, now);
}

static void switch_now(struct thread *thread, treeprof_fiber *next)
{
    uint64_t now = timing_charge(thread);
    switch_at(thread, next, now ? now : clock_ticks());
}

treeprof_fiber *fiber_create(const char *name)
{
    uint64_t mask = signals_block();
    treeprof_fiber *fiber = allocate(name ? name : "(null)");
    signals_restore(mask);
    return fiber;
}

void fiber_switch(treeprof_fiber *fiber)
{
    struct thread *thread = thread_enter(CALLER_SP());
    if (thread) {
        switched_by_hand = true;
        switch_now(thread, fiber);
        thread_leave(thread);
    }
}

void fiber_destroy(treeprof_fiber *fiber)
{
    if (!fiber)
        return;
    struct thread *thread = thread_current();
    if (thread && thread->track == &fiber->track)
        fiber_switch(NULL);
    uint64_t mask = signals_block();
    release(fiber);
    signals_restore(mask);
}

void fibers_add_stack(uintptr_t low, size_t size)
{
    if (switched_by_hand || !wiped)
        return;
    uint64_t mask = signals_block();
    /* A stack that is used again has lost its coroutine. One that holds the new stack has not. */
    treeprof_fiber *old = fiber_at(low + size / 2);
    if (old && old->stack.high - old->stack.low <= size + size / 2)
        release(old);
    treeprof_fiber *fiber = allocate("coroutine");
    if (fiber && lock_within(&lock, 1000)) {
        has_stacks |= stacks_add(&fiber->stack, low, low + size);
        unlock(&lock);
    }
    signals_restore(mask);
}

void fibers_expect_jump(void)
{
    has_jumped = true;
}

void fibers_jump(struct thread *thread, uintptr_t from, uintptr_t target)
{
    if (!fibers_exist())
        return;
    /* A forgotten coroutine's stack may since have become part of the thread's. */
    treeprof_fiber *next = target == left_own_stack_at ? NULL : fiber_at(target);
    if (!running_fiber(thread)) {
        if (next && stack_holds(&next->stack, from))
            return;
        left_own_stack_at = from;
    }
    if (next != running_fiber(thread))
        switch_now(thread, next);
}

void fibers_after_return(struct thread *thread, uintptr_t sp)
{
    treeprof_fiber *ended = running_fiber(thread);
    if (!ended || stack_holds(&ended->stack, sp) || on_signal_stack())
        return;
    uint64_t mask = signals_block();
    treeprof_fiber *next = fiber_at(sp);
    if (next && stack_holds(&next->stack, left_own_stack_at))
        next = NULL; /* An abandoned coroutine, whose stack is now the thread's. */
    /* It returned soon after its last event. What came after that is its successor's. */
    bool follows_last_event = thread->timed && !thread->stopped;
    switch_at(thread, next, follows_last_event ? ended->track.tree->last_ticks : clock_ticks());
    release(ended);
    signals_restore(mask);
}

void fibers_adopt(struct thread *thread, struct track *inherited, uintptr_t sp)
{
    treeprof_fiber *fiber = inherited == &thread->own ? NULL : (treeprof_fiber *)inherited;
    if (fiber)
        fiber->state = FIBER_WAITING;
    else if (!inherited && has_jumped && fibers_exist())
        fiber = fiber_at(sp);
    if (fiber)
        switch_at(thread, fiber, thread->own.tree->last_ticks);
}

void fibers_leave(struct thread *thread)
{
    if (running_fiber(thread))
        switch_now(thread, NULL);
}
