/* Where traces begin and end. Those of --trace and of treeprof_on_trace may overlap. */
#include "shim/core/deferred.h"
#include "shim/features/timeline/recorder.h"
#include "shim/features/timeline/slowest.h"

static THREAD_LOCAL const struct live_module *unsearched;

static void begin_if_named(struct recorder *recorder, struct live_node *node)
{
    struct timeline_track *shared = recorder->shared;
    const struct trace_names *callback = LOAD(timeline.callback);
    bool is_traced = timeline_file && timeline.traced && trace_names_match(timeline.traced, node);
    bool has_callback = callback && trace_names_match(callback, node);
    if (likely(!is_traced && !has_callback))
        return;
    node->flags |= LIVE_NODE_ANNOTATED;
    if (is_traced && !recorder->trace_slot) {
        shared->stack[shared->stacked - 1].head |= TIMELINE_TRACE;
        recorder->trace_slot = shared->stacked;
        recorder->has_traced = true;
        if (timeline.slowest_only)
            recorder->slowest = (struct capture){.pool = &slowest_pool, .resets = shared->resets};
    }
    if (has_callback && !recorder->callback_slot) {
        recorder->callback_slot = shared->stacked;
        recorder->callback = (struct capture){.pool = &callback_pool};
        recorder->callback_names = callback;
    }
    recorder_route(recorder);
}

static bool needs_search(const struct trace_names *names, const struct live_module *module)
{
    return names && LOAD(names->ready) && !trace_names_have_searched(names, module);
}

/* The module's first call, which is open by now, may itself begin a trace. */
static void search_new_module(void)
{
    struct trace_names *lists[] = {timeline.traced, LOAD(timeline.callback)};
    for (size_t i = 0; i < 2; i++)
        if (needs_search(lists[i], unsearched))
            trace_names_search(lists[i], unsearched);
    thread_unmute();
    struct thread *thread = thread_enter(CALLER_SP());
    if (thread) {
        calls_restart_top(thread);
        thread_leave(thread);
    }
    thread_mute();
}

void traces_consider(struct recorder *recorder, struct live_node *node)
{
    begin_if_named(recorder, node);
    if (likely(node->calls > 1) || live_key_kind(node->key) != LIVE_NODE_FUNCTION || !node->module)
        return;
    if (needs_search(timeline.traced, node->module) ||
        needs_search(LOAD(timeline.callback), node->module)) {
        unsearched = node->module;
        defer(search_new_module);
    }
}

/* The root goes last, at the highest priority, so it is never evicted. */
static struct timeline_chunk *finish(struct capture *capture, struct timeline_item root)
{
    root.head |= TIMELINE_TRACE;
    capture_add(capture, TIMELINE_PRIORITIES - 1, root);
    return capture_finish(capture);
}

static void offer_to_slowest(struct thread *thread, struct recorder *recorder,
                             struct timeline_item root)
{
    struct capture *capture = &recorder->slowest;
    uint64_t ticks = root.head & TIMELINE_PAYLOAD;
    if (ticks < timeline.min_ticks || !slowest_would_keep(ticks)) {
        capture_discard(capture);
        return;
    }
    marks_name_track(thread, recorder, capture, TIMELINE_PRIORITIES - 1);
    if (capture->lost_calls) {
        uint64_t head = timeline_mark_head(TIMELINE_LOST, 0, 0, TIMELINE_PRIORITIES - 1);
        capture_add(capture, TIMELINE_PRIORITIES - 1,
                    recorder_item(recorder, root.start, capture->lost_calls, head));
    }
    slowest_offer(finish(capture, root), ticks);
}

void traces_end(struct thread *thread, struct recorder *recorder, uint32_t slot,
                struct timeline_item root)
{
    uint64_t ticks = root.head & TIMELINE_PAYLOAD;
    if (recorder->callback_slot == slot) {
        recorder->callback_slot = 0;
        if (root.head & TIMELINE_PARTIAL)
            capture_discard(&recorder->callback);
        else
            callback_deliver_later(recorder->callback_names, finish(&recorder->callback, root));
    }
    if (recorder->trace_slot == slot) {
        recorder->trace_slot = 0;
        recorder->shared->traces++;
        if (recorder->slowest.pool) {
            offer_to_slowest(thread, recorder, root);
            root.head &= ~TIMELINE_TRACE;
        }
    }
    if (ticks >= timeline.min_ticks)
        recorder_keep(thread, recorder, timeline_priority(ticks), root);
    recorder_route(recorder);
}

void traces_abandon(struct recorder *recorder)
{
    capture_discard(&recorder->slowest);
    capture_discard(&recorder->callback);
    recorder->trace_slot = recorder->callback_slot = 0;
    recorder_route(recorder);
}
