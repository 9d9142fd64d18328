/* `locks`: where libtreeprof-locks.so reports to. */
#include "shim/core/adaptive/callers.h"
#include "shim/core/modules.h"
#include "shim/core/timing.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/metrics/waiter_slots.h"
#include "shim/features/sampling/sampling.h"
#include "shim/features/timeline/calls.h"
#include "shim/os/clock.h"

/* For each hash: the profile and reset in which a lock with that hash was last waited for. */
static uint32_t waited_in[LOCK_HASHES];

static bool declare(void)
{
    waiter_slots_clear();
    metric_declare(METRIC_LOCK_WAIT_NS);
    metric_declare(METRIC_LOCK_CONTENTIONS);
    metric_declare(METRIC_COND_WAIT_NS);
    return true;
}

static struct live_amount *lock_amount(struct thread *thread, struct live_node *node,
                                       enum lock_type type, const void *lock,
                                       enum lock_figure figure)
{
    struct live_amount like = {.kind = lock_amount_kind(type, figure),
                               .detail = (uintptr_t)lock,
                               .module = module_recorded_at((uintptr_t)lock)};
    locks_fit_amount(node, &like);
    struct live_amount *amount = node_amount(thread->track, node, &like);
    if (!amount)
        tree_drop(thread->track->tree, LIVE_DROPPED_METRICS, 1);
    return amount;
}

static void lock_add(struct thread *thread, struct live_node *node, enum lock_type type,
                     const void *lock, enum lock_figure figure, uint64_t value)
{
    struct live_amount *amount = lock_amount(thread, node, type, lock, figure);
    if (amount)
        amount->value += value;
}

/* Stands still while recording is stopped. */
static uint64_t recording_clock(const struct thread *thread)
{
    return control_recording_time(&thread->control, clock_ticks());
}

/* If the node is in a wrapped wait, that is why it was blocked. */
static uint64_t waits_charge(struct thread *thread, struct live_node *node, uint64_t ns)
{
    const struct wait *wait = &metrics_of(thread)->wait;
    if (node != wait->node)
        return 0;
    if (wait->blocked)
        wait->blocked->value = recording_clock(thread) + 1;
    if (!ns)
        return 0;
    if (!is_outside(node))
        metric_add(thread, node,
                   lock_is_idle(wait->type) ? METRIC_COND_WAIT_NS : METRIC_LOCK_WAIT_NS, ns);
    lock_add(thread, node, wait->type, wait->lock, LOCK_WAIT_NS, ns);
    return ns;
}

static void waits_abandon(struct wait *wait)
{
    if (wait->slot)
        waiter_slot_release(wait->slot);
    if (wait->blocked)
        wait->blocked->value = 0;
    *wait = (struct wait){0};
}

static void release(struct thread_metrics *metrics)
{
    waits_abandon(&metrics->wait);
}

static struct live_node *node_here(struct thread *thread)
{
    struct live_node *sampled = sampling_node_here(thread);
    return sampled ? sampled : callers_current(thread);
}

static void add_holder_wait(struct thread *thread, struct live_node *node, enum lock_type type,
                            const void *lock, struct holder_wait caused)
{
    if (!caused.waiters || !thread_is_recording(thread))
        return;
    lock_add(thread, node, type, lock, LOCK_HELD_WAITS, caused.waiters);
    lock_add(thread, node, type, lock, LOCK_HELD_WAIT_NS, ticks_to_ns(caused.ticks));
}

/* False also for a lock that shares its hash with an earlier one. */
static bool is_first_wait(const struct thread *thread, const void *lock)
{
    uint32_t *entry = &waited_in[lock_hash(lock)], seen = LOAD(*entry);
    uint32_t now = process_generation << 20 ^ (uint32_t)thread->control.resets;
    return seen != now && SWAP_IF(*entry, seen, now);
}

static void call_began(struct thread *thread, struct wrapped_call *call, uintptr_t sp)
{
    struct wait *wait = &metrics_of(thread)->wait;
    /* What the node has waited so far had other causes. */
    timing_charge(thread);
    waits_abandon(wait);
    if (!call->object)
        return;
    /* Now, as the lock's library may be unloaded as soon as a wait for it has ended. */
    module_of((uintptr_t)call->object);
    *wait = (struct wait){.lock = call->object, .sp = sp, .type = call->function->kind};
    if (wait->type == LOCK_BARRIER)
        wait->on_arrival = treeprof_private_wake(wait->lock, WAKE_PERHAPS);
    wait->since = recording_clock(thread);
    wait->waited_before = thread->track->waited_ticks;
    struct live_node *node = thread->track->suppressed ? NULL : node_here(thread);
    /* A main with no hooks usually joins its threads, and would get a tree for that alone. */
    if (wait->type == LOCK_JOIN && is_outside(node))
        return;
    wait->slot = waiter_slot_take(wait->lock, wait->since);
    wait->node = node;
    if (!node)
        return;
    if (adaptive_has_retired()) /* The node may be a retired function's, which has no frame. */
        thread->track->tree->current = node;
    if (!thread->stopped && is_first_wait(thread, wait->lock))
        lock_add(thread, node, wait->type, wait->lock, LOCK_FIRST_USE, 1);
    /* The profile may end first: in a deadlock, or with workers idle at exit. */
    wait->blocked = lock_amount(thread, node, wait->type, wait->lock, LOCK_BLOCKED);
    if (wait->blocked)
        wait->blocked->value = wait->since + 1;
}

static struct waker leave_slot(const struct thread *thread, struct wait *wait,
                               enum wait_result result)
{
    if (!wait->slot)
        return (struct waker){0};
    if (wait->type == LOCK_CONDITION && result == WAIT_SUCCEEDED)
        waiter_slot_claim_signal(wait->slot);
    struct waker waker = waiter_slot_release(wait->slot);
    wait->slot = NULL;
    uint64_t woken = control_recording_time(&thread->control, waker.ticks);
    if (wait->type == LOCK_BARRIER)
        waiter_slots_end_round(wait->lock,
                               result == WAIT_CAME_LAST || !waker.ticks ? wait->since : woken);
    return result == WAIT_SUCCEEDED ? waker : (struct waker){0};
}

static void add_to_timeline(struct thread *thread, const struct wait *wait, struct waker waker)
{
    uint64_t ticks = recorded_ticks_since(thread, wait->since, thread->track->tree->last_ticks);
    uint64_t waited = thread->track->waited_ticks - wait->waited_before;
    uint64_t cpu = ticks > waited ? ticks - waited : 0;
    struct timeline_wait item = {.ticks = ticks,
                                 .woken_at = waker.ticks,
                                 .cpu_ticks = cpu < UINT32_MAX ? (uint32_t)cpu : UINT32_MAX,
                                 .waker_node = waker.node ? call_node_number(waker.node) : 0,
                                 .waker_tid = waker.tid};
    timeline_add_wait(thread, wait->blocked, &item);
}

static void end(struct thread *thread, struct wait *wait, enum wait_result result)
{
    struct waker waker = leave_slot(thread, wait, result);
    struct live_node *node = wait->node;
    if (node && thread->timed)
        timing_charge(thread); /* Calls waits_charge. */
    else if (node) /* Where the hooks read no clock, the whole length of the call counts. */
        waits_charge(thread, node,
                     ticks_to_ns(recorded_ticks_since(thread, wait->since, clock_ticks())));
    if (node && result == WAIT_CAME_LAST) {
        add_holder_wait(thread, node, wait->type, wait->lock, wait->on_arrival);
    } else if (node && result != WAIT_REFUSED && !thread->stopped) {
        metric_add(thread, node, METRIC_LOCK_CONTENTIONS, !lock_is_idle(wait->type));
        lock_add(thread, node, wait->type, wait->lock, LOCK_WAITS, 1);
        if (thread->timed && wait->blocked)
            add_to_timeline(thread, wait, waker);
    }
    waits_abandon(wait);
    frames_publish_current(thread->track);
}

static void call_ended(struct thread *thread, struct wrapped_call *call, struct live_node *leaf,
                       uint64_t ticks)
{
    (void)leaf, (void)ticks;
    end(thread, &metrics_of(thread)->wait, (enum wait_result)call->result);
}

bool waits_jumped(struct thread *thread, uintptr_t sp)
{
    struct wait *wait = &metrics_of(thread)->wait;
    if (!wait->lock || wait->sp >= sp)
        return false;
    end(thread, wait, WAIT_GAVE_UP);
    return true;
}

/* A thread's functions have all returned when it wakes its joiner, so the outermost stands in. */
static void thread_ended(struct thread *thread)
{
    const void *self = (const void *)thread->handle;
    if (!LOAD(treeprof_private_waiters[lock_hash(self)]))
        return;
    struct live_tree *tree = thread->track->tree;
    struct live_node *outermost = tree->root;
    for (struct live_node *node = tree_overflow_marker(thread->track)->next; node;
         node = node->next)
        if (node->parent == tree->root && !is_wrapped_call(node) &&
            (node->calls || live_key_kind(node->key) == LIVE_NODE_SAMPLED)) {
            outermost = node;
            break;
        }
    struct waker waker = {outermost, clock_ticks(), thread->tid};
    struct holder_wait caused = waiter_slots_wake(self, WAKE_ALL, waker);
    add_holder_wait(thread, outermost, LOCK_JOIN, self, caused);
}

const struct metric_source locks_source = {.wrapped = &treeprof_private_mutex_lock,
                                           .declare = declare,
                                           .thread_ended = thread_ended,
                                           .release = release,
                                           .gap = waits_charge,
                                           .call_began = call_began,
                                           .call_ended = call_ended};

void treeprof_private_record_holder_wait(enum lock_type type, const void *lock,
                                         struct holder_wait caused)
{
    struct thread *thread = metrics_recorded & WITH_LOCKS ? metrics_enter(CALLER_SP()) : NULL;
    if (!thread)
        return;
    add_holder_wait(thread, node_here(thread), type, lock, caused);
    thread_leave(thread);
}
