/* Records the calls that the libraries of shim/preload/ intercept: see internal/wrapped_call.h. */
#include "format/control.h"
#include "shim/core/adaptive/callers.h"
#include "shim/core/record.h"
#include "shim/core/repair.h"
#include "shim/core/spans.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/sampling/sampling.h"

/*
 * Where the hooks read no clock: the thread's time off the CPU so far, less what calls have been
 * charged. As in timing.c, the CPU clock is read only after a long gap.
 */
ALWAYS_INLINE uint64_t uncharged_wait_ns(struct thread_metrics *metrics, uint64_t now)
{
    if (unlikely(now - metrics->off_cpu_at > tick_clock.gap_ticks)) {
        uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        metrics->off_cpu_ns = clock_ns(CLOCK_MONOTONIC) - cpu_ns;
        now = clock_ticks();
    }
    metrics->off_cpu_at = now;
    return metrics->off_cpu_ns - metrics->charged_wait_ns;
}

ALWAYS_INLINE struct identity leaf_identity(const struct wrapped_call *call)
{
    const struct treeprof_site *site = &call->function->site;
    if (site->flags & LIVE_SITE_BY_CALLER)
        return (struct identity){
            .key = live_key(LIVE_NODE_SPAN, (uintptr_t)site, TREEPROF_TYPE_UNSIGNED),
            .tag = call->caller};
    return untagged(live_key(LIVE_NODE_SPAN, (uintptr_t)site, 0));
}

/* The frames answer this, and not a count of open calls, which a jump would leave wrong. */
ALWAYS_INLINE bool is_inner_call(const struct thread *thread, const struct wrapped_call *call)
{
    const struct thread_metrics *metrics = thread->metrics;
    const struct track *track = thread->track;
    return call->function->is_outermost_only && metrics->outermost_level &&
           track->frames + metrics->outermost_level <= track->top &&
           frame_key(&track->frames[metrics->outermost_level]) == metrics->outermost_key;
}

ALWAYS_INLINE void note_leaf(struct thread *thread, const struct wrapped_call *call,
                             const struct frame *frame)
{
    struct thread_metrics *metrics = thread->metrics;
    thread->track->tree->call_since = call->since;
    if (call->function->is_outermost_only) {
        metrics->outermost_key = frame_key(frame);
        metrics->outermost_level = (uint64_t)(frame - thread->track->frames);
    }
}

ALWAYS_INLINE void start_untimed(struct thread *thread, struct wrapped_call *call)
{
    uint64_t now = clock_ticks();
    call->since = control_recording_time(&thread->control, now);
    if (call->function->wait_metric)
        call->off_cpu_ns = uncharged_wait_ns(thread->metrics, now);
}

static bool open_leaf(struct thread *thread, struct wrapped_call *call, uintptr_t sp)
{
    struct identity identity = leaf_identity(call);
    struct origin origin = {.span_sp = sp, .pc = call->caller};
    repair_before_span(thread, identity.key, origin);
    origin.sp = thread->track->top->sp;
    struct live_node *sampled = thread->track->suppressed ? NULL : sampling_node_here(thread);
    struct frame *frame = frames_open_below(
        thread, sampled ? sampled : callers_node_from(thread, origin.pc), identity, origin);
    if (!frame)
        return false;
    call->span_id = frame->span_id;
    if (thread->timed)
        call->since =
            control_recording_time(&thread->control, frame->start ? frame->start : clock_ticks());
    else
        start_untimed(thread, call);
    note_leaf(thread, call, frame);
    return true;
}

/* An OpenMP runtime's own locks and entry points are how it waits, and no further waits. */
static bool is_runtimes_own(const struct thread *thread, const struct wrapped_function *function)
{
    const struct wrapped_function *outer = frame_wrapped_function(thread->track->top);
    return outer && outer->runs_tasks && (function->runs_tasks || !function->site.name);
}

static NEVER_INLINE bool begin_slow(struct wrapped_call *call, uintptr_t sp)
{
    const struct wrapped_function *function = call->function;
    bool is_leaf = function->site.name;
    /* A leaf may start the profile, so that a program with no hooks gets one. */
    if (!(settings.options.with >> function->with_row & 1) ||
        ((!is_leaf || function->starts_no_profile) && !process_has_profile()))
        return false;
    struct thread *thread = thread_enter_for(sp, is_leaf ? (uintptr_t)&function->site : 0);
    if (!thread)
        return false;
    const struct metric_source *source = metric_sources[function->with_row];
    bool begins = thread->metrics && metrics_recorded >> function->with_row & 1 &&
                  !is_inner_call(thread, call) && !is_runtimes_own(thread, function);
    if (begins && source->call_began)
        source->call_began(thread, call, sp);
    begins = begins && (!is_leaf || open_leaf(thread, call, sp));
    thread_leave(thread);
    run_deferred();
    return begins;
}

/* Under --sample, a leaf's parent must be found by unwinding. */
ALWAYS_INLINE bool is_fast(uint64_t path)
{
    return path == PATH_EXACT || (path == PATH_ADAPTIVE && !call_followers[0]) ||
           (path == PATH_COUNT && settings.options.sample == SAMPLE_NONE);
}

bool treeprof_private_call_begin(struct wrapped_call *call)
{
    struct thread *thread = this_thread;
    uint32_t row = call->function->with_row;
    if (unlikely(!thread || !(metrics_recorded >> row & 1) || metric_sources[row]->call_began ||
                 !call->function->site.name))
        return begin_slow(call, CALLER_SP());
    uint64_t state = hook_begin(thread, CALLER_SP()), path = hook_path(thread, state);
    struct track *track = thread->track;
    struct frame *frame = track->top + 1;
    bool is_ready = is_fast(path) && thread->metrics;
    bool is_inner = is_ready && is_inner_call(thread, call);
    bool done =
        is_ready && !is_inner && frame[-1].sp &&
        (path != PATH_ADAPTIVE || callers_are_known(call->caller)) &&
        record_enter(thread, path, leaf_identity(call),
                     (struct origin){frame[-1].sp, {CALLER_SP()}, call->caller}, SEARCH_ALL_SLOTS);
    if (likely(done)) {
        frame->tag = frame->node->tag;
        frame->span_id = call->span_id = ++track->last_span_id;
        if (path == PATH_COUNT)
            start_untimed(thread, call);
        else
            call->since = frame->start - thread->control.stopped_ticks;
        note_leaf(thread, call, frame);
    }
    hook_end(thread, state);
    return likely(done) || (!is_inner && begin_slow(call, CALLER_SP()));
}

/* Returns the call's length. In timed modes the reader works the wait metric out instead. */
ALWAYS_INLINE uint64_t end_untimed(struct thread *thread, const struct wrapped_call *call,
                                   struct live_node *leaf)
{
    uint64_t now = clock_ticks(), ticks = recorded_ticks_since(thread, call->since, now);
    struct thread_metrics *metrics = thread->metrics;
    int64_t waited = call->function->wait_metric
                         ? (int64_t)(uncharged_wait_ns(metrics, now) - call->off_cpu_ns)
                         : 0;
    if (waited > 0) {
        uint64_t ns = (uint64_t)waited < ticks_to_ns(ticks) ? (uint64_t)waited : ticks_to_ns(ticks);
        metrics->charged_wait_ns += ns;
        metric_add(thread, leaf, call->function->wait_metric, ns);
    }
    return ticks;
}

/* A task has added the time before it, and moved call_since to its end. */
ALWAYS_INLINE void add_time(struct thread *thread, const struct wrapped_call *call,
                            struct live_node *leaf, uint64_t ticks)
{
    uint64_t since =
        call->since > thread->control.reset_at ? call->since : thread->control.reset_at;
    uint64_t resumed = thread->track->tree->call_since;
    if (call->function->runs_tasks && resumed > since)
        ticks = ticks > resumed - since ? ticks - (resumed - since) : 0;
    metric_add(thread, leaf, call->function->time_metric, ticks_to_ns(ticks));
}

/* `leaf` is NULL if the call has none, or it is not being recorded. */
ALWAYS_INLINE void add_figures(struct thread *thread, struct wrapped_call *call,
                               struct live_node *leaf, uint64_t ticks)
{
    const struct wrapped_function *function = call->function;
    if (function->time_metric)
        add_time(thread, call, leaf, ticks);
    metric_add(thread, leaf, function->amount_metric, call->amount);
    const struct metric_source *source = metric_sources[function->with_row];
    if (source->call_ended)
        source->call_ended(thread, call, leaf, ticks);
}

/* It is not, if a signal handler or a callback has left frames open above it. */
ALWAYS_INLINE bool is_on_top(const struct thread *thread, const struct wrapped_call *call)
{
    const struct frame *top = thread->track->top;
    return call->span_id && top->span_id == call->span_id && !frame_is_function(top);
}

static void close_leaf(struct thread *thread, struct wrapped_call *call)
{
    struct live_node *leaf = thread->track->suppressed ? NULL : thread->track->top->node;
    frames_close_above(thread, thread->track->top - 1);
    /* After a stop, any later time gives the same length. */
    uint64_t now = thread->stopped ? UINT64_MAX : thread->track->tree->last_ticks;
    uint64_t ticks = thread->timed ? recorded_ticks_since(thread, call->since, now)
                                   : end_untimed(thread, call, leaf);
    sampling_charge_queued(thread, leaf, ticks);
    if (thread->stopped) /* Its time up to the stop counts, but not what it returns. */
        add_time(thread, call, leaf, ticks);
    add_figures(thread, call, thread->stopped ? NULL : leaf, ticks);
}

static NEVER_INLINE void end_slow(struct wrapped_call *call, uintptr_t sp)
{
    struct thread *thread = metrics_enter(sp);
    if (!thread)
        return;
    bool closes = is_on_top(thread, call);
    if (closes)
        close_leaf(thread, call);
    else
        add_figures(thread, call, NULL, 0);
    thread_leave(thread);
    if (call->span_id && !closes)
        span_end(call->span_id);
    run_deferred();
}

void treeprof_private_call_end(struct wrapped_call *call)
{
    struct thread *thread = this_thread;
    if (likely(thread)) {
        uint64_t state = hook_begin(thread, CALLER_SP()), path = hook_path(thread, state);
        struct frame *top = thread->track->top;
        bool done = is_fast(path) && is_on_top(thread, call) && !frame_flags(top) &&
                    thread->metrics && record_exit(thread, path, top);
        if (likely(done))
            add_figures(thread, call, top->node,
                        path == PATH_COUNT ? end_untimed(thread, call, top->node)
                                           : thread->track->tree->last_ticks - top->start);
        hook_end(thread, state);
        if (likely(done))
            return;
    }
    end_slow(call, CALLER_SP());
}

void treeprof_private_call_unwound(void)
{
    struct thread *thread = metrics_enter(CALLER_SP());
    if (!thread)
        return;
    if (!waits_jumped(thread, UINTPTR_MAX) && frame_wrapped_function(thread->track->top))
        frames_close_above(thread, thread->track->top - 1);
    thread_leave(thread);
    run_deferred();
}
