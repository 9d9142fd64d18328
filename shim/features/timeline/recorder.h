/* What the timeline knows about each track and thread, and where their items go. */
#ifndef SHIM_FEATURES_TIMELINE_RECORDER_H
#define SHIM_FEATURES_TIMELINE_RECORDER_H

#include "shim/core/feature.h"
#include "shim/features/timeline/capture.h"
#include "shim/features/timeline/names.h"
#include "shim/features/timeline/store.h"

struct timeline_settings {
    struct trace_names *traced; /* By --trace, or NULL. */
    struct trace_names *handed; /* By treeprof_on_trace, or NULL. */
    uint64_t min_ticks;
    bool every_call, slowest_only;
};

extern struct timeline_settings timeline;

/* One for each track. */
struct recorder {
    struct timeline_track *shared; /* NULL without memory. */
    uint32_t stack_room;
    uint32_t fast_room;  /* The same while calls go to the store and nowhere else; or 0. */
    uint64_t place;      /* Of the next item. Kept whole: loading it after a narrow store stalls. */
    bool stores;         /* What ends now goes to the store: by --timeline, or by --trace. */
    uint32_t trace_slot; /* Where the root of the open trace is on the stack, plus one; or 0. */
    uint32_t handed_slot;
    uint32_t generation;
    uint64_t away_ticks, left_at; /* Its time switched out. */
    uint64_t born, died;          /* When its thread or fiber began, and last ran. */
    uint64_t stopped_ticks_seen;
    uint64_t break_at; /* Of the last stop or reset, on the recording clock; 0 once resumed. */
    uint64_t inherited_start, inherited_waited; /* For the frames that were open then. */
    bool has_traced;
    struct capture slowest, handed;
    const struct trace_names *handed_names;
};

enum {
    MARK_CLOCKS = 128
};

/* One for each thread. */
struct writer {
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

#define PLACE_ORDER (1ULL << 32)
#define PLACE_DEPTH (1ULL << 48)

/* The next item of the track. */
ALWAYS_INLINE struct timeline_item recorder_item(struct recorder *recorder, uint64_t start,
                                                 uint64_t value, uint64_t head)
{
    uint64_t place = recorder->place;
    bool wraps = (uint16_t)(place >> 32) == UINT16_MAX;
    recorder->place = place + PLACE_ORDER - (wraps ? PLACE_DEPTH : 0);
    return (struct timeline_item){.start = start, .place = place, .value = value, .head = head};
}

static inline void recorder_set_depth(struct recorder *recorder, uint16_t depth)
{
    recorder->place = recorder->place % PLACE_DEPTH + depth * PLACE_DEPTH;
}

/* Gives the item to the store and the captures that want it. */
void recorder_keep(struct thread *thread, struct recorder *recorder, unsigned rank,
                   struct timeline_item item);
/* Sets `stores` and `fast_room` after a change to what they depend on. */
void recorder_route(struct recorder *recorder);
void recorder_note_owner(const struct track *track);

/* calls.c */
void calls_opened(struct thread *thread, struct frame *frame, uint64_t now);
void calls_closed(struct thread *thread, struct frame *frame, uint64_t now);
/* Opens the top call anew, after slow work of our own at its start. */
void calls_begin_again(struct thread *thread);
/* Ends every open call of the track, as partial. */
void calls_cut(struct thread *thread, struct track *track, uint64_t now);
/*
 * The same from the first call that has lost its frame: adaptive mode took it away, or a signal
 * handler jumped out of the hook.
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
void marks_recorded(struct thread *thread, const char *key, struct treeprof_value value);
/* Says whose track this is, for when its record has passed on: in the capture, else the store. */
void marks_name_track(struct thread *thread, struct recorder *recorder, struct capture *capture,
                      unsigned rank);

/* callback.c */
extern struct capture_pool handed_pool;
void callback_process_started(void);
void callback_hand_over(const struct trace_names *names, struct timeline_chunk *chain);

#endif
