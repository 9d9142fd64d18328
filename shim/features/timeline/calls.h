/* The common case of opening and closing a call, for the hooks to inline. */
#ifndef SHIM_FEATURES_TIMELINE_CALLS_H
#define SHIM_FEATURES_TIMELINE_CALLS_H

#include "shim/features/timeline/recorder.h"

/* What a frame's feature_words hold. */
enum {
    WORD_SLOT,
    WORD_START
};

ALWAYS_INLINE uint32_t call_node_number(const struct live_node *node)
{
    return (uint32_t)(((uintptr_t)node - (uintptr_t)arena) / TIMELINE_NODE_UNIT);
}

/* False for a frame that is older than a stop, a reset or the timeline itself. */
ALWAYS_INLINE bool call_is_stacked(const struct timeline_track *shared, const struct frame *frame)
{
    uint64_t slot = frame->feature_words[WORD_SLOT];
    return slot < shared->stacked && shared->stack[slot].start == frame->feature_words[WORD_START];
}

ALWAYS_INLINE void calls_push(struct recorder *recorder, struct frame *frame, uint64_t now,
                              uint64_t waited)
{
    struct timeline_track *shared = recorder->shared;
    uint32_t slot = shared->stacked;
    shared->stack[slot] = recorder_item(recorder, now, call_node_number(frame->node),
                                        timeline_head(TIMELINE_OPEN, waited));
    PUBLISH(shared->stacked, slot + 1);
    recorder->position += POSITION_DEPTH;
    frame->feature_words[WORD_SLOT] = slot;
    frame->feature_words[WORD_START] = now;
}

/* Opens a call if calls go only to the store. Returns false, with nothing changed, otherwise. */
ALWAYS_INLINE bool calls_open_fast(struct thread *thread, struct frame *frame, uint64_t now)
{
    struct recorder *recorder = thread->track->timeline;
    if (unlikely(!recorder || recorder->shared->stacked >= recorder->fast_room))
        return false;
    calls_push(recorder, frame, now, recorder_waited(thread->track));
    return true;
}

/* Closes a call with no wait, tag or record, if its chunk has room. Fails as above. */
ALWAYS_INLINE bool calls_close_fast(struct thread *thread, const struct frame *frame, uint64_t now)
{
    struct recorder *recorder = thread->track->timeline;
    const struct item_writer *writer = thread->timeline;
    uint64_t slot = frame->feature_words[WORD_SLOT];
    if (unlikely(!recorder || !writer || slot >= recorder->fast_room || frame->key & FRAME_SPECIAL))
        return false;
    struct timeline_track *shared = recorder->shared;
    const struct timeline_item *open = &shared->stack[slot];
    uint64_t ticks = now - open->start;
    if (unlikely(slot + 1 != shared->stacked || !call_is_stacked(shared, frame) ||
                 ticks > UINT32_MAX ||
                 open->head != ((uint64_t)TIMELINE_OPEN << 56 | recorder_waited(thread->track))))
        return false;
    if (ticks < timeline.min_ticks) {
        shared->short_calls++;
    } else if (ticks >= writer->store.floor_ticks || open->start < timeline_file->floor_raised_at) {
        struct timeline_chunk *chunk = writer->store.unsorted;
        if (unlikely(!chunk || chunk->count == TIMELINE_CHUNK_ITEMS))
            return false;
        chunk_add(chunk, (struct timeline_item){.start = open->start,
                                                .position = open->position,
                                                .value = open->value,
                                                .head = timeline_head(TIMELINE_CALL, ticks)});
    }
    shared->calls++;
    PUBLISH(shared->stacked, (uint32_t)slot);
    recorder->position -= POSITION_DEPTH;
    return true;
}

#endif
