/* `locks`: where libtreeprof-locks.so reports to. */
#include "format/control.h"
#include "internal/wrappers.h"
#include "shim/core/modules.h"
#include "shim/core/timing.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/metrics/waiter_slots.h"
#include "shim/features/sampling/sampling.h"
#include "shim/os/clock.h"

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
    struct live_amount like = {.kind = lock_amount_kind(type, figure)};
    if (type != LOCK_IDLE) {
        like.detail = (uintptr_t)lock;
        like.module = module_of(like.detail);
        locks_fit_amount(node, &like);
    }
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
                   wait->type == LOCK_IDLE ? METRIC_COND_WAIT_NS : METRIC_LOCK_WAIT_NS, ns);
    if (wait->type != LOCK_IDLE)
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

const struct metric_source locks_source = {.wrapped = &treeprof_private_mutex_lock,
                                           .declare = declare,
                                           .release = release,
                                           .gap = waits_charge};

static struct live_node *node_here(struct thread *thread)
{
    struct live_node *sampled = sampling_node_here(thread);
    return sampled ? sampled : thread->track->tree->current;
}

static void begin(struct thread *thread, struct wait *wait, enum lock_type type, const void *lock)
{
    /* What the node has waited so far had other causes. */
    timing_charge(thread);
    waits_abandon(wait);
    if (type != LOCK_IDLE)
        wait->slot = waiter_slot_take(lock, recording_clock(thread));
    struct live_node *node = thread->track->suppressed ? NULL : node_here(thread);
    if (!node || (type == LOCK_IDLE && is_outside(node)))
        return;
    wait->node = node;
    wait->type = type;
    wait->lock = lock;
    wait->since = recording_clock(thread);
    /* The profile may end first: in a deadlock, or with workers idle at exit. */
    wait->blocked = lock_amount(thread, node, type, lock, LOCK_BLOCKED);
    if (wait->blocked)
        wait->blocked->value = wait->since + 1;
}

/* Where the hooks read no clock, the whole length of the call counts. */
static uint64_t untimed_wait_ns(const struct thread *thread, const struct wait *wait)
{
    uint64_t now = recording_clock(thread), reset = thread->control.reset_at;
    uint64_t since = wait->since > reset ? wait->since : reset;
    return now > since ? ticks_to_ns(now - since) : 0;
}

static void end(struct thread *thread, struct wait *wait, bool contended)
{
    if (wait->slot)
        waiter_slot_release(wait->slot);
    wait->slot = NULL;
    if (wait->node && thread->timed)
        timing_charge(thread); /* Calls waits_charge. */
    else if (wait->node)
        waits_charge(thread, wait->node, untimed_wait_ns(thread, wait));
    if (wait->node && contended && wait->type != LOCK_IDLE && !thread->stopped) {
        metric_add(thread, wait->node, METRIC_LOCK_CONTENTIONS, 1);
        lock_add(thread, wait->node, wait->type, wait->lock, LOCK_WAITS, 1);
    }
    waits_abandon(wait);
}

static struct thread *enter_for_locks(uintptr_t sp)
{
    return metrics_recorded & WITH_LOCKS ? metrics_enter(sp) : NULL;
}

void treeprof_private_wait_begin(enum lock_type type, const void *lock)
{
    struct thread *thread = enter_for_locks(CALLER_SP());
    if (!thread)
        return;
    begin(thread, &metrics_of(thread)->wait, type, lock);
    thread_leave(thread);
}

void treeprof_private_wait_end(bool contended)
{
    struct thread *thread = enter_for_locks(CALLER_SP());
    if (!thread)
        return;
    end(thread, &metrics_of(thread)->wait, contended);
    thread_leave(thread);
}

void treeprof_private_record_holder_wait(enum lock_type type, const void *lock,
                                         struct holder_wait caused)
{
    struct thread *thread = enter_for_locks(CALLER_SP());
    if (!thread)
        return;
    if (thread_is_recording(thread)) {
        struct live_node *node = node_here(thread);
        lock_add(thread, node, type, lock, LOCK_HELD_WAITS, caused.waiters);
        lock_add(thread, node, type, lock, LOCK_HELD_WAIT_NS, ticks_to_ns(caused.ticks));
    }
    thread_leave(thread);
}
