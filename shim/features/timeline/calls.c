/* Open calls are on the track's stack in the file, so a kill loses none. Ended calls are stored. */
#include "shim/features/timeline/calls.h"

#include "shim/core/timing.h"
#include "shim/features/reopened.h"

static NEVER_INLINE void open_slow(struct thread *thread, struct frame *frame, uint64_t now)
{
    struct recorder *recorder = recorder_of(thread);
    if (!recorder)
        return;
    struct timeline_track *shared = recorder->shared;
    bool inherited = frame_is_reopened(frame, now);
    if (inherited && call_is_stacked(shared, frame))
        return;
    if (!recorder_has_room(recorder, 1)) {
        frame->feature_words[WORD_SLOT] = UINT64_MAX;
        shared->calls += recorder->stores;
        return;
    }
    if (inherited && recorder->inherited_start)
        calls_push(recorder, frame, recorder->inherited_start, recorder->inherited_waited);
    else
        calls_push(recorder, frame, now, recorder_waited(thread->track));
    traces_consider(recorder, frame->node);
    if (inherited &&
        (recorder->trace_slot == shared->stacked || recorder->callback_slot == shared->stacked))
        shared->stack[shared->stacked - 1].head |= TIMELINE_PARTIAL;
}

void calls_opened(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (unlikely(frame_is_reopened(frame, now) || !calls_open_fast(thread, frame, now)))
        open_slow(thread, frame, now);
}

/* Records and flows share the priority of their call, so they are evicted with it. */
static void keep_marks(struct thread *thread, struct recorder *recorder, uint32_t slot,
                       unsigned priority)
{
    for (uint32_t i = slot + 1; i < recorder->shared->stacked; i++) {
        struct timeline_item item = recorder->shared->stack[i];
        if (timeline_kind(&item) != TIMELINE_TEXT)
            item.head = timeline_mark_head(timeline_kind(&item), timeline_mark_name(&item),
                                           timeline_mark_type(&item), priority);
        recorder_keep(thread, recorder, priority, item);
    }
}

/* Ends the innermost open call, which is at the slot. */
static void end_call(struct thread *thread, struct track *track, uint32_t slot, uint64_t now)
{
    struct recorder *recorder = track->timeline;
    struct timeline_track *shared = recorder->shared;
    struct timeline_item call = timeline_ended(shared->stack[slot], now, recorder_waited(track));
    uint64_t ticks = call.head & TIMELINE_PAYLOAD;
    bool is_short = ticks < timeline.min_ticks;
    if (!is_short)
        keep_marks(thread, recorder, slot, timeline_priority(ticks));
    shared->calls += recorder->stores;
    shared->short_calls += is_short && recorder->stores;
    if (recorder->trace_slot == slot + 1 || recorder->callback_slot == slot + 1)
        traces_end(thread, recorder, slot + 1, call);
    else if (!is_short)
        recorder_keep(thread, recorder, timeline_priority(ticks), call);
    PUBLISH(shared->stacked, slot);
    recorder_set_depth(recorder, call.depth);
}

static void end_calls_from(struct thread *thread, struct track *track, uint32_t lowest,
                           uint64_t now)
{
    struct timeline_track *shared = ((struct recorder *)track->timeline)->shared;
    for (uint32_t slot = shared->stacked; slot-- > lowest;) {
        if (timeline_kind(&shared->stack[slot]) != TIMELINE_OPEN)
            continue;
        shared->stack[slot].head |= TIMELINE_PARTIAL;
        end_call(thread, track, slot, now);
    }
}

void calls_end_all(struct thread *thread, struct track *track, uint64_t now)
{
    end_calls_from(thread, track, 0, now);
}

void calls_match_frames(struct thread *thread, uint64_t now)
{
    struct track *track = thread->track;
    struct recorder *recorder = track->timeline;
    const struct timeline_track *shared = recorder->shared;
    const struct frame *frame = track->frames + 1;
    uint16_t depth = 0;
    for (uint32_t slot = 0; slot < shared->stacked; slot++) {
        if (timeline_kind(&shared->stack[slot]) != TIMELINE_OPEN)
            continue;
        while (frame <= track->top &&
               !(frame->feature_words[WORD_SLOT] == slot && call_is_stacked(shared, frame)))
            frame++;
        if (frame > track->top)
            end_calls_from(thread, track, slot, now);
        else
            depth++;
    }
    recorder_set_depth(recorder, depth);
}

static NEVER_INLINE void close_slow(struct thread *thread, const struct frame *frame, uint64_t now)
{
    struct recorder *recorder = recorder_of(thread);
    if (!recorder || !call_is_stacked(recorder->shared, frame))
        return;
    struct store_writer *store = &((struct item_writer *)thread->timeline)->store;
    if (recorder->fast_room &&
        (!store->unsorted || store->unsorted->count == TIMELINE_CHUNK_ITEMS)) {
        store_renew_unsorted(store);
        if (calls_close_fast(thread, frame, now))
            return;
    }
    uint32_t slot = (uint32_t)frame->feature_words[WORD_SLOT];
    end_calls_from(thread, thread->track, slot + 1, now);
    recorder->shared->stack[slot].value =
        call_node_number(frame->node); /* A tag may have moved it. */
    end_call(thread, thread->track, slot, now);
}

void calls_closed(struct thread *thread, struct frame *frame, uint64_t now)
{
    if (unlikely(!calls_close_fast(thread, frame, now)))
        close_slow(thread, frame, now);
}

void calls_restart_top(struct thread *thread)
{
    struct recorder *recorder = recorder_of(thread);
    struct frame *frame = thread->track->top;
    uint64_t now = timing_charge_overhead(thread);
    uint64_t slot = frame->feature_words[WORD_SLOT];
    if (!recorder || !frame->node || !call_is_stacked(recorder->shared, frame) ||
        slot + 1 != recorder->shared->stacked)
        return;
    PUBLISH(recorder->shared->stacked, (uint32_t)slot);
    recorder->position -= POSITION_DEPTH;
    uint64_t flags = recorder->shared->stack[slot].head & (TIMELINE_TRACE | TIMELINE_PARTIAL);
    calls_push(recorder, frame, now, recorder_waited(thread->track));
    recorder->shared->stack[slot].head |= flags;
    traces_consider(recorder, frame->node);
}
