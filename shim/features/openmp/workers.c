#include "shim/features/openmp/workers.h"

#include "format/openmp.h"
#include "shim/core/frames.h"
#include "shim/core/timing.h"
#include "shim/core/upcalls.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/sampling/sampling.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

enum {
    PATH_CACHE_BITS = 8,
    NODES_AT_ONCE = 32
};

/* A later thread reuses it. */
struct worker {
    struct worker *next;
    uint32_t listed_in; /* The process generation. */
    struct live_tree *tree;
    struct live_node *barrier, *idle;
    uint64_t region_span;
    uint64_t idle_since; /* On the recording clock. */
    struct copied_path {
        const struct live_node *model;
        struct live_node *own;
    } paths[1 << PATH_CACHE_BITS];
};

static struct worker *workers;

void workers_start(void)
{
    workers = NULL;
}

void worker_thread_started(struct thread *thread)
{
    struct worker *worker = metrics_of(thread)->worker;
    thread->parked_span = 0;
    thread->own.tree->region_end = 0;
    if (worker) {
        memset(worker->paths, 0, sizeof worker->paths);
        worker->idle = NULL;
    }
}

static uint64_t idle_key(void)
{
    return live_key(LIVE_NODE_MARKER, LIVE_MARKER_IDLE, 0);
}

/* NULL in a fiber, and without memory. */
static struct worker *worker_of(struct thread *thread)
{
    struct worker **worker = &metrics_of(thread)->worker;
    if (!*worker)
        *worker = private_allocate(sizeof **worker);
    return thread->track == &thread->own ? *worker : NULL;
}

/* Nodes link only to their parents, and the stack is small, so a long path goes in pieces. */
static struct live_node *copy_path(struct track *track, const struct live_node *model)
{
    struct live_node *own = track->tree->root;
    while (own->depth < model->depth) {
        const struct live_node *piece[NODES_AT_ONCE], *node = model;
        while (node->depth > own->depth + NODES_AT_ONCE)
            node = node->parent;
        uint32_t count = 0;
        for (; node->depth > own->depth; node = node->parent)
            piece[count++] = node;
        while (count--) {
            struct live_node *child = tree_child_like(track, own, piece[count]);
            if (!child) {
                own->flags |= LIVE_NODE_LOST_CHILDREN;
                return tree_overflow_marker(track);
            }
            own = child;
        }
    }
    return own;
}

struct live_node *worker_copy_path(struct thread *thread, const struct live_node *model)
{
    struct worker *worker = worker_of(thread);
    if (!model || !worker)
        return model ? copy_path(thread->track, model) : thread->track->tree->root;
    struct copied_path *path =
        &worker->paths[(uintptr_t)model * 0x9e3779b97f4a7c15 >> (64 - PATH_CACHE_BITS)];
    if (path->model != model)
        *path = (struct copied_path){model, copy_path(thread->track, model)};
    return path->own;
}

void worker_park(struct thread *thread, const struct openmp_region *region)
{
    struct worker *worker = worker_of(thread);
    struct track *track = thread->track;
    if (!worker) {
        frames_close_above(thread, track->top - 2);
        return;
    }
    if (!worker->idle)
        worker->idle = tree_callee(track, track->tree->root, untagged(idle_key()));
    worker->barrier = track->suppressed ? NULL : track->top->node;
    worker->region_span = track->top[-1].span_id;
    if (worker->tree != track->tree)
        PUBLISH(worker->tree, track->tree);
    if (worker->listed_in != process_generation) {
        worker->listed_in = process_generation;
        PUSH_SHARED(workers, worker, next);
    }
    PUBLISH(track->tree->region_end, REGION_RUNNING | (uintptr_t)region);
    thread_set_parked(thread, track->top->span_id);
}

/* A worker may have gone on to another region already. */
static void release(struct live_tree *tree, uint64_t running, uint64_t now)
{
    if (LOAD(tree->region_end) == running)
        SWAP_IF(tree->region_end, running, now);
}

static uint64_t recording_now(const struct thread *thread)
{
    return control_recording_time(&thread->control, clock_ticks());
}

void workers_release(const struct thread *thread, const struct openmp_region *region)
{
    uint64_t now = recording_now(thread);
    for (struct worker *worker = LOAD(workers); worker; worker = worker->next)
        release(LOAD(worker->tree), REGION_RUNNING | (uintptr_t)region, now);
}

/* Adds the rest of the barrier's time, up to `end` on the recording clock. */
static void unpark(struct thread *thread, uint64_t end)
{
    struct live_tree *tree = thread->own.tree;
    uint64_t reset_at = thread->control.reset_at;
    uint64_t since = tree->call_since > reset_at ? tree->call_since : reset_at;
    if (end > since) {
        struct live_node *barrier = metrics_of(thread)->worker->barrier;
        metric_add(thread, barrier, METRIC_BARRIER_NS, ticks_to_ns(end - since));
        sampling_charge_queued(thread, barrier, end - since);
    }
    PUBLISH(tree->region_end, 0);
    thread_set_parked(thread, 0);
}

void openmp_settle(struct thread *thread)
{
    struct track *track = thread->track;
    struct frame *top = track->top;
    uint64_t end = region_ended_at(track->tree);
    /* A signal handler's calls may lie above the barrier. */
    if (!end || frame_is_function(top) || top->span_id != thread->parked_span)
        return;
    uint64_t ticks = timing_charge_until(thread, region_end_ticks(track->tree));
    frames_close_at(thread, top - 2, ticks);
    unpark(thread, end);
    metrics_of(thread)->worker->idle_since = end;

    /* No call of the program's began this, so it has no count and features don't follow it. */
    top = track->top;
    top[1] = (struct frame){.key = idle_key(),
                            .node = metrics_of(thread)->worker->idle,
                            .sp = top->sp,
                            .span_id = ++track->last_span_id};
    IN_ORDER();
    track->top++;
    track->tree->current = top[1].node;
}

void worker_wake(struct thread *thread)
{
    struct track *track = thread->track;
    if (thread->parked_span) {
        struct frame *region = frames_find_span(track, metrics_of(thread)->worker->region_span);
        if (region)
            frames_close_above(thread, region - 1);
        unpark(thread, recording_now(thread));
    } else if (frame_key(track->top) == idle_key()) {
        timing_charge(thread);
        if (!thread->timed)
            sampling_charge_queued(thread, track->top->node,
                                   recorded_ticks_since(thread,
                                                        metrics_of(thread)->worker->idle_since,
                                                        clock_ticks()));
        frames_close_above(thread, track->top - 1);
    }
}

struct live_node *worker_idle_node(const struct thread *thread)
{
    return LOAD(thread->parked_span) && region_ended_at(thread->own.tree)
               ? metrics_of(thread)->worker->idle
               : NULL;
}
