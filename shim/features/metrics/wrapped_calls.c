/* Records the calls that the libraries of shim/preload/ intercept: see internal/wrapped_call.h. */
#include "format/control.h"
#include "shim/core/record.h"
#include "shim/core/repair.h"
#include "shim/core/spans.h"
#include "shim/features/metrics/metrics.h"
#include "shim/features/sampling/sampling.h"

/*
 * Where the hooks read no clock: the thread's time off the CPU so far, less what calls have been
 * charged. As in timing.c, the CPU clock is read only after a long gap.
 */
static uint64_t uncharged_wait_ns(struct thread_metrics *metrics, uint64_t now)
{
    if (now - metrics->off_cpu_at > tick_clock.gap_ticks) {
        uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        metrics->off_cpu_ns = clock_ns(CLOCK_MONOTONIC) - cpu_ns;
        now = clock_ticks();
    }
    metrics->off_cpu_at = now;
    return metrics->off_cpu_ns - metrics->charged_wait_ns;
}

ALWAYS_INLINE struct frame *open_fast(struct thread *thread, struct identity identity,
                                      struct origin origin)
{
    struct track *track = thread->track;
    uint64_t path = thread->fast_path;
    if (!path_records(path) || path == PATH_FOLLOWED || !thread_is_recording(thread) ||
        !origin.sp || settings.options.sample != SAMPLE_NONE ||
        !record_enter(thread, path, identity, origin, SEARCH_ALL_SLOTS))
        return NULL;
    track->top->tag = identity.tag;
    track->top->span_id = ++track->last_span_id;
    return track->top;
}

static NEVER_INLINE struct frame *open_slow(struct thread *thread, struct identity identity,
                                            struct origin origin)
{
    repair_before_span(thread, identity.key, origin);
    origin.sp = thread->track->top->sp;
    struct live_node *sampled = thread->track->suppressed ? NULL : sampling_node_here(thread);
    return frames_open_below(thread, sampled ? sampled : thread->track->top->node, identity,
                             origin);
}

ALWAYS_INLINE bool open_leaf(struct thread *thread, struct wrapped_call *call, uintptr_t sp)
{
    const struct wrapped_function *function = call->function;
    bool by_caller = function->site.flags & LIVE_SITE_BY_CALLER;
    struct identity identity = {.key = live_key(LIVE_NODE_SPAN, (uintptr_t)&function->site,
                                                by_caller ? TREEPROF_TYPE_UNSIGNED : 0),
                                .tag = by_caller ? call->caller : 0};
    struct origin origin = {thread->track->top->sp, {sp}, call->caller};
    struct frame *frame = open_fast(thread, identity, origin);
    if (unlikely(!frame) && !(frame = open_slow(thread, identity, origin)))
        return false;
    call->span_id = frame->span_id;
    uint64_t now = thread->timed && frame->start ? frame->start : clock_ticks();
    call->since = control_recording_time(&thread->control, now);
    if (!thread->timed && function->wait_metric) {
        call->off_cpu_ns = uncharged_wait_ns(thread->metrics, now);
        thread->track->tree->call_since = call->since;
    }
    return true;
}

bool treeprof_private_call_begin(struct wrapped_call *call)
{
    const struct wrapped_function *function = call->function;
    bool is_leaf = function->site.name;
    /* A leaf may start the profile, so that a program with no hooks gets one. */
    if (!(settings.options.with >> function->with_row & 1) ||
        (unlikely(!is_leaf || function->starts_no_profile) && !process_has_profile()))
        return false;
    struct thread *thread = thread_enter_for(CALLER_SP(), is_leaf ? (uintptr_t)&function->site : 0);
    if (!thread)
        return false;
    const struct metric_source *source = metric_sources[function->with_row];
    bool begins = thread->metrics && metrics_recorded >> function->with_row & 1;
    if (begins && source->call_began)
        source->call_began(thread, call, CALLER_SP());
    begins = begins && (!is_leaf || open_leaf(thread, call, CALLER_SP()));
    thread_leave(thread);
    run_deferred();
    return begins;
}

/* In timed modes the reader works the wait metric out, from the leaf's own wait. */
static NEVER_INLINE void charge_untimed_wait(struct thread *thread, const struct wrapped_call *call,
                                             struct live_node *leaf, uint64_t now, uint64_t ticks)
{
    struct thread_metrics *metrics = thread->metrics;
    int64_t waited = (int64_t)(uncharged_wait_ns(metrics, now) - call->off_cpu_ns);
    uint64_t most = ticks_to_ns(ticks), ns = waited < 0 ? 0 : (uint64_t)waited;
    ns = ns < most ? ns : most;
    metrics->charged_wait_ns += ns;
    metric_add(thread, leaf, call->function->wait_metric, ns);
}

/* Closes the top frame, and sets the call's recorded length. NULL if its figures are not wanted. */
ALWAYS_INLINE struct live_node *close_leaf(struct thread *thread, const struct wrapped_call *call,
                                           uint64_t *ticks)
{
    struct frame *frame = thread->track->top;
    struct live_node *leaf = thread->track->suppressed ? NULL : frame->node;
    uint64_t path = thread->fast_path;
    if (!path_records(path) || path == PATH_FOLLOWED || !thread_is_recording(thread) ||
        frame_flags(frame) || frame_flags(frame - 1) || !record_exit(thread, path, frame))
        frames_close_above(thread, frame - 1);
    uint64_t now =
        thread->timed && !thread->stopped ? thread->track->tree->last_ticks : clock_ticks();
    *ticks = recorded_ticks_since(thread, call->since, now);
    if (!thread->timed && call->function->wait_metric)
        charge_untimed_wait(thread, call, leaf, now, *ticks);
    if (unlikely(call->function->time_metric))
        metric_add(thread, leaf, call->function->time_metric, ticks_to_ns(*ticks));
    if (thread->stopped)
        return NULL;
    metric_add(thread, leaf, call->function->amount_metric, call->amount);
    return leaf;
}

void treeprof_private_call_end(struct wrapped_call *call)
{
    struct thread *thread = metrics_enter(CALLER_SP());
    if (!thread)
        return;
    const struct frame *top = thread->track->top;
    /* It is not, if a signal handler or a callback has left frames open above it. */
    bool is_on_top = call->span_id && top->span_id == call->span_id && !frame_is_function(top);
    uint64_t ticks = 0;
    struct live_node *leaf = is_on_top ? close_leaf(thread, call, &ticks) : NULL;
    const struct metric_source *source = metric_sources[call->function->with_row];
    if (source->call_ended)
        source->call_ended(thread, call, leaf, ticks);
    thread_leave(thread);
    if (unlikely(call->span_id && !is_on_top))
        span_end(call->span_id);
    run_deferred();
}

static bool is_leaf_frame(const struct frame *frame)
{
    return frame->node && live_key_kind(frame->node->key) == LIVE_NODE_SPAN &&
           frame->node->site->flags & LIVE_SITE_WRAPPED;
}

void treeprof_private_call_unwound(void)
{
    struct thread *thread = metrics_enter(CALLER_SP());
    if (!thread)
        return;
    if (!waits_jumped(thread, UINTPTR_MAX) && is_leaf_frame(thread->track->top))
        frames_close_above(thread, thread->track->top - 1);
    thread_leave(thread);
    run_deferred();
}
