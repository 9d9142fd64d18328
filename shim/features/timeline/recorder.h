/* What the timeline knows about each track and thread, and where their items go. */
#ifndef SHIM_FEATURES_TIMELINE_RECORDER_H
#define SHIM_FEATURES_TIMELINE_RECORDER_H

#include "shim/core/feature.h"
#include "shim/features/timeline/capture.h"
#include "shim/features/timeline/names.h"
#include "shim/features/timeline/store.h"

struct timeline_settings {
    struct trace_names *traced;   /* By --trace, or NULL. */
    struct trace_names *callback; /* By treeprof_on_trace, or NULL. */
    uint64_t min_ticks;
    bool every_call, slowest_only;
};

extern struct timeline_settings timeline;

/* One for each track. */
struct recorder {
    struct timeline_track *shared; /* NULL without memory. */
    uint32_t stack_room;
    uint32_t fast_room;  /* stack_room while calls go only to the store; else 0. */
    uint64_t position;   /* The next item's. One word: a load after a narrow store stalls. */
    bool stores;         /* Whether ended calls go to the store, for --timeline or --trace. */
    uint32_t trace_slot; /* Where the root of the open trace is on the stack, plus one; or 0. */
    uint32_t callback_slot;
    uint32_t generation;
    uint64_t away_ticks, left_at;     /* Its time switched out. */
    uint64_t started_at, last_ran_at; /* When its thread or fiber began, and last ran. */
    uint64_t stopped_ticks_seen;
    uint64_t break_at; /* Of the last stop or reset, on the recording clock; 0 once resumed. */
    uint64_t inherited_start, inherited_waited; /* For the frames that were open then. */
    bool has_traced;
    struct capture slowest, callback;
    const struct trace_names *callback_names;
};

enum {
    MARK_CLOCKS = 128
};

/* One for each thread. */
struct item_writer {
    struct store_writer store;
    struct recorder *running;
    uint32_t generation;
    struct mark_clock {
        const char *name;
        uint64_t ticks;
    } mark_clocks[MARK_CLOCKS]; /* When each name was last used. */
};

/* Sets up whichever of the two is missing. False without memory. */
bool recorder_attach(struct thread *thread);

ALWAYS_INLINE struct recorder *recorder_of(struct thread *thread)
{
    if (unlikely(!thread->track->timeline || !thread->timeline) && !recorder_attach(thread))
        return NULL;
    return thread->track->timeline;
}

ALWAYS_INLINE uint64_t recorder_waited(const struct track *track)
{
    return track->waited_ticks + ((const struct recorder *)track->timeline)->away_ticks;
}

bool recorder_grow_stack(struct recorder *recorder, uint32_t more);

ALWAYS_INLINE bool recorder_has_room(struct recorder *recorder, uint32_t more)
{
    return likely(recorder->shared->stacked + more <= recorder->stack_room) ||
           recorder_grow_stack(recorder, more);
}

#define POSITION_ORDER (1ULL << 32)
#define POSITION_DEPTH (1ULL << 48)

/* The next item of the track. */
ALWAYS_INLINE struct timeline_item recorder_item(struct recorder *recorder, uint64_t start,
                                                 uint64_t value, uint64_t head)
{
    uint64_t position = recorder->position;
    bool wraps = (uint16_t)(position >> 32) == UINT16_MAX;
    recorder->position = position + POSITION_ORDER - (wraps ? POSITION_DEPTH : 0);
    return (struct timeline_item){
        .start = start, .position = position, .value = value, .head = head};
}

static inline void recorder_set_depth(struct recorder *recorder, uint16_t depth)
{
    recorder->position = recorder->position % POSITION_DEPTH + depth * POSITION_DEPTH;
}

/* Gives the item to the store and the captures that want it. */
void recorder_keep(struct thread *thread, struct recorder *recorder, unsigned priority,
                   struct timeline_item item);
/* Sets `stores` and `fast_room` after a change to what they depend on. */
void recorder_route(struct recorder *recorder);
void recorder_note_owner(const struct track *track);

/* calls.c */
void calls_opened(struct thread *thread, struct frame *frame, uint64_t now);
void calls_closed(struct thread *thread, struct frame *frame, uint64_t now);
/* Restarts the top call's clock, so that it excludes slow work that treeprof did at its entry. */
void calls_restart_top(struct thread *thread);
/* Ends every open call of the track, as partial. */
void calls_end_all(struct thread *thread, struct track *track, uint64_t now);
/*
 * Ends open calls, as partial, from the first one that no longer has a frame: adaptive mode
 * removed it, or a signal handler jumped out of the hook.
 */
void calls_match_frames(struct thread *thread, uint64_t now);

/* traces.c */
/* For the call on top of the stack. */
void traces_consider(struct recorder *recorder, struct live_node *node);
/* For an ended call at the slot of an open trace's root. */
void traces_end(struct thread *thread, struct recorder *recorder, uint32_t slot,
                struct timeline_item root);
void traces_abandon(struct recorder *recorder);

/* marks.c */
/* For a wait that ended at the thread's last event. Does nothing without a timeline. */
void timeline_add_wait(struct thread *thread, const struct live_amount *lock,
                       const struct timeline_wait *wait);
void marks_recorded(struct thread *thread, const char *key, struct treeprof_value value);
/*
 * Stores the thread's name as an item, as the track is reused after it exits. The item goes to the
 * capture, or to the store if that is NULL.
 */
void marks_name_track(struct thread *thread, struct recorder *recorder, struct capture *capture,
                      unsigned priority);

/* callback.c */
extern struct capture_pool callback_pool;
void callback_process_started(void);
void callback_deliver_later(const struct trace_names *names, struct timeline_chunk *chain);

#endif
