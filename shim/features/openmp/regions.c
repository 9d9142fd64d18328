/* `openmp`: where libtreeprof-openmp.so reports regions and tasks to. See format/openmp.h. */
#include "internal/openmp.h"
#include "shim/core/adaptive/callers.h"
#include "shim/core/fibers.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/openmp/frames.h"
#include "shim/features/openmp/workers.h"
#include "shim/features/sampling/sampling.h"
#include "shim/file/notes.h"
#include "shim/os/clock.h"
#include "shim/os/lookup.h"

/* The runtime's time before it runs a region's body, and after. */
static const struct wrapped_function team_start = {OPENMP_WAIT(LEAF, "omp start", METRIC_NONE)};
static const struct wrapped_function last_barrier = {OPENMP_BARRIER(LEAF)};

static bool saw_region;

static bool declare(void)
{
    workers_start();
    metric_declare(METRIC_BARRIER_NS);
    return true;
}

/* Only now is it certain that the program opens no library that brings a runtime. */
static void process_finishing(void)
{
    /* libgomp and libomp both have the first of these, and neither is wrapped. */
    if (LOAD(saw_region) || process_generation > 1 ||
        lookup_in_later_modules("GOMP_loop_end_nowait"))
        return;
    metric_warn_unused(
        lookup_in_later_modules("omp_get_num_threads")
            ? "--with openmp recorded nothing: the program's runtime is neither libgomp nor libomp"
            : "--with openmp recorded nothing: the program loaded no shared OpenMP runtime");
}

static void call_ended(struct thread *thread, struct wrapped_call *call, struct live_node *leaf,
                       uint64_t ticks)
{
    (void)call, (void)ticks;
    if (leaf)
        cost_add(&thread->cost, leaf->parent, WORK_WRAPPER);
}

void treeprof_private_construct_lost(void)
{
    static bool warned;
    if (process_has_profile() && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        warn("the program has too many OpenMP constructs: further regions have no name, ",
             "and further tasks count as the wait in which they run", NULL);
}

/* May start the profile, so that a program with no hooks gets one. */
ALWAYS_INLINE struct thread *enter(uintptr_t sp)
{
    struct thread *thread = settings.options.with & WITH_OPENMP ? thread_enter(sp) : NULL;
    if (likely(!thread || (thread->metrics && metrics_recorded & WITH_OPENMP)))
        return thread;
    thread_leave(thread);
    return NULL;
}

ALWAYS_INLINE void leave(struct thread *thread)
{
    thread_leave(thread);
    run_deferred();
}

/* On the recording clock, straight after a frame has been opened or closed. */
ALWAYS_INLINE uint64_t time_of_event(const struct thread *thread)
{
    bool is_known = thread->timed && thread_is_recording(thread);
    return control_recording_time(&thread->control,
                                  is_known ? thread->track->tree->last_ticks : clock_ticks());
}

ALWAYS_INLINE bool open_wait(struct thread *thread, const struct wrapped_function *wait,
                             uintptr_t sp, enum opening when)
{
    struct frame *frame =
        open_span(thread, thread->track->top->node, &wait->site, origin_at(thread, sp, 0), when);
    thread->track->tree->call_since = time_of_event(thread);
    return frame;
}

/* If the frame is a barrier's, adds its time since it began, or last ran a task. */
ALWAYS_INLINE void add_barrier_time(struct thread *thread, const struct frame *frame)
{
    const struct wrapped_function *wait = frame_wrapped_function(frame);
    if (!wait || !wait->runs_tasks || !wait->time_metric)
        return;
    uint64_t since = thread->track->tree->call_since, now = time_of_event(thread);
    since = since > thread->control.reset_at ? since : thread->control.reset_at;
    if (now <= since)
        return;
    metric_add(thread, frame->node, wait->time_metric, ticks_to_ns(now - since));
    if (!thread->timed)
        sampling_charge_queued(thread, frame->node, now - since);
}

/* Returns the span's id, or 0. */
ALWAYS_INLINE uint64_t begin_body(struct frame *frame, const struct openmp_construct *construct)
{
    if (!frame)
        return 0;
    frame_add_flags(frame, FRAME_OUTLINED);
    /* In a lean build the body has hooks. If they were retired, it would be counted twice. */
    if (adaptive_is_on() && construct->code && !(function_state(construct->code) & FUNCTION_KEPT))
        adaptive_add_flags(construct->code, FUNCTION_KEPT);
    return frame->span_id;
}

ALWAYS_INLINE struct live_node *calling_node(struct thread *thread, uintptr_t pc)
{
    bool walks = settings.options.sample != SAMPLE_NONE && !thread->track->suppressed;
    struct live_node *sampled = walks ? sampling_node_here(thread) : NULL;
    return sampled ? sampled : callers_node_from(thread, pc);
}

void treeprof_private_region_begin(struct openmp_region *region, uintptr_t caller)
{
    struct thread *thread = enter(CALLER_SP());
    if (!thread)
        return;
    /* libomp serves some of libgomp's entry points through its own. */
    if (frame_wrapped_function(thread->track->top) == &team_start) {
        region->construct = NULL;
        leave(thread);
        return;
    }
    fibers_follow_return(thread, CALLER_SP());
    if (!LOAD(saw_region))
        PUBLISH(saw_region, true);
    const struct treeprof_site *site = &region->construct->site;
    struct origin origin = origin_at(thread, CALLER_SP(), caller);
    struct live_node *parent = region->parent = calling_node(thread, caller);
    region->span_id = begin_body(parent == thread->track->top->node
                                     ? open_span(thread, parent, site, origin, OPEN_NOW)
                                     : frames_open_below(thread, parent, identity_of(site), origin),
                                 region->construct);
    if (region->span_id)
        open_wait(thread, &team_start, CALLER_SP(), OPEN_WITH_PARENT);
    leave(thread);
}

uint64_t treeprof_private_region_enter(struct openmp_region *region, bool is_worker)
{
    struct thread *thread = enter(CALLER_SP());
    if (!thread)
        return 0;
    uint64_t id = region->span_id;
    struct frame *own = is_worker ? NULL : frames_find_span(thread->track, id);
    if (own) {
        close_above(thread, own);
        own->span_sp = CALLER_SP(); /* Samples leave out the runtime's frames, as on a worker. */
    } else if (is_worker) {
        if (!LOAD(region->has_workers))
            PUBLISH(region->has_workers, true);
        worker_wake(thread);
        id = begin_body(open_span(thread, worker_copy_path(thread, region->parent),
                                  &region->construct->site, origin_at(thread, CALLER_SP(), 0),
                                  OPEN_NOW),
                        region->construct);
    }
    leave(thread);
    return id;
}

void treeprof_private_region_leave(struct openmp_region *region, bool is_worker, uint64_t span_id)
{
    struct thread *thread = enter(CALLER_SP());
    if (!thread)
        return;
    struct frame *frame = frames_find_span(thread->track, span_id);
    if (frame) {
        close_above(thread, frame);
        bool waits = open_wait(thread, &last_barrier, CALLER_SP(), OPEN_NOW);
        if (is_worker && waits)
            worker_park(thread, region);
        else if (is_worker)
            close_above(thread, thread->track->top - 1);
    }
    leave(thread);
}

void treeprof_private_region_end(struct openmp_region *region)
{
    struct thread *thread = enter(CALLER_SP());
    if (!thread)
        return;
    /* First: what follows may take a while, and is no part of the workers' wait. */
    if (LOAD(region->has_workers))
        workers_release(thread, region);
    struct frame *frame = frames_find_span(thread->track, region->span_id);
    if (frame) {
        const struct frame *barrier = thread->track->top; /* It stays in memory. */
        close_above(thread, frame - 1);
        add_barrier_time(thread, barrier);
    }
    leave(thread);
}

/* Which wait runs a task is a matter of chance, so all of a region's tasks hang right below it. */
static struct live_node *parent_of_task(struct thread *thread)
{
    const struct track *track = thread->track;
    for (const struct frame *frame = track->top; frame > track->frames; frame--) {
        if (!(frame_flags(frame) & FRAME_OUTLINED))
            continue;
        return frame_flags(frame) & FRAME_TASK && frame->node ? frame->node->parent : frame->node;
    }
    return calling_node(thread, 0);
}

struct openmp_task treeprof_private_task_begin(const struct openmp_construct *construct)
{
    struct thread *thread = enter(CALLER_SP());
    if (!thread)
        return (struct openmp_task){0};
    struct frame *frame = open_span(thread, parent_of_task(thread), &construct->site,
                                    origin_at(thread, CALLER_SP(), 0), OPEN_NOW);
    struct openmp_task task = {begin_body(frame, construct), thread->parked_span};
    if (frame) {
        frame_add_flags(frame, FRAME_TASK);
        add_barrier_time(thread, frame - 1);
        if (task.parked_span)
            thread_set_parked(thread, 0);
    }
    leave(thread);
    return task;
}

void treeprof_private_task_end(struct openmp_task task)
{
    struct thread *thread = task.span_id ? enter(CALLER_SP()) : NULL;
    if (!thread)
        return;
    struct frame *frame = frames_find_span(thread->track, task.span_id);
    if (frame)
        close_above(thread, frame - 1);
    const struct wrapped_function *wait = frame_wrapped_function(thread->track->top);
    if (wait && wait->runs_tasks)
        thread->track->tree->call_since = time_of_event(thread);
    /* After a fork, no thread would release it. */
    if (task.parked_span && thread->own.tree->region_end)
        thread_set_parked(thread, task.parked_span);
    leave(thread);
}

const struct metric_source openmp_source = {.wrapped = &treeprof_private_openmp,
                                            .declare = declare,
                                            .process_finishing = process_finishing,
                                            .thread_started = worker_thread_started,
                                            .thread_ended = worker_wake,
                                            .call_ended = call_ended};
