/* The timeline as a feature: it follows processes, threads, fibers and commands. */
#include "shim/features/timeline/recorder.h"

#include "format/control.h"
#include "shim/core/deferred.h"
#include "shim/features/timeline/slowest.h"
#include "shim/file/arena.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

#include <sys/prctl.h>

enum {
    FIRST_STACK_ROOM = 16,
    MOST_PREPARED_BYTES = 32 << 20,
    /* For stacks, and for the chunks that each thread is still filling. */
    SLACK_BYTES = 128 << 20
};

struct timeline_settings timeline;

static uint32_t last_track_id;

static bool is_asked_for(const struct options *options)
{
    return options->timeline || options->trace;
}

static bool has_clock(const struct options *options)
{
    return options->mode != MODE_COUNT && options->sample == SAMPLE_NONE;
}

static uint64_t file_bytes(const struct options *options)
{
    uint64_t chunks = options->max_events / TIMELINE_CHUNK_ITEMS;
    chunks += chunks / 32; /* For what arrives while the backlog is sorted. */
    if (options->trace && options->slowest)
        chunks += (options->timeline ? chunks : 0) + 2 * options->slowest;
    return chunks * sizeof(struct timeline_chunk) + SLACK_BYTES;
}

static void read_trace_names(void)
{
    struct trace_names *none = NULL;
    if (settings.options.trace && !LOAD(timeline.traced))
        SWAP_IF(timeline.traced, none, trace_names_from_list(settings.options.trace));
}

static void search_loaded_modules(void)
{
    trace_names_search_loaded(timeline.traced);
}

static void loaded(void)
{
    read_trace_names();
    if (timeline.traced && has_clock(&settings.options))
        run_unrecorded(search_loaded_modules);
}

static struct timeline_process *create_file_part(const struct options *options)
{
    struct timeline_process *file = arena_allocate(sizeof *file, ARENA_TIMELINE);
    if (!file)
        return NULL;
    *file = (struct timeline_process){.size = sizeof *file,
                                      .track_size = sizeof(struct timeline_track),
                                      .chunk_head_size = offsetof(struct timeline_chunk, items),
                                      .item_size = sizeof(struct timeline_item),
                                      .max_events = options->max_events,
                                      .slowest = options->trace ? options->slowest : 0,
                                      .every_call = options->timeline};
    if (timeline.traced)
        file->trace_names = intern_bytes(NULL, timeline.traced->text, timeline.traced->length);
    PUBLISH(arena->process.timeline, (uintptr_t)file);
    return file;
}

/*
 * How much of the file to fault in at start. A page fault costs more than the calls that fill the
 * page, and would show as a pause. Forked children and filtered timelines tend to be small.
 */
static uint64_t first_fill_bytes(const struct options *options)
{
    if (!options->timeline || options->min_duration_ns || process_generation > 1)
        return 0;
    uint64_t bytes = options->max_events / TIMELINE_CHUNK_ITEMS * sizeof(struct timeline_chunk);
    return bytes < MOST_PREPARED_BYTES ? bytes : MOST_PREPARED_BYTES;
}

static void process_started(void)
{
    const struct options *options = &settings.options;
    callback_process_started();
    if (!is_asked_for(options))
        return;
    if (!has_clock(options)) {
        warn("--timeline and --trace have no effect: no call is timed in count mode or with "
             "--sample",
             NULL, NULL);
        return;
    }
    read_trace_names();
    chunks_start(create_file_part(options));
    timeline.every_call = timeline_file && options->timeline;
    if (!timeline_file) {
        warn("there is no room for the timeline: only the tree is recorded", NULL, NULL);
        return;
    }
    timeline.slowest_only = timeline_file->slowest != 0;
    timeline.min_ticks = ns_to_ticks(options->min_duration_ns);
    store_start(arena->process.control.resets);
    arena_expect_growth(first_fill_bytes(options));
    if (timeline.slowest_only)
        slowest_start(arena->process.control.resets);
}

static void *track_memory(size_t size)
{
    return timeline_file ? arena_allocate(size, ARENA_TIMELINE) : private_allocate(size);
}

bool recorder_grow_stack(struct recorder *recorder, uint32_t more)
{
    struct timeline_track *shared = recorder->shared;
    uint32_t room = recorder->stack_room ? 2 * recorder->stack_room : FIRST_STACK_ROOM;
    while (room < shared->stacked + more)
        room *= 2;
    struct timeline_item *stack = track_memory(room * sizeof *stack);
    if (!stack)
        return false;
    memcpy(stack, shared->stack, shared->stacked * sizeof *stack);
    PUBLISH(shared->stack, stack);
    recorder->stack_room = room;
    recorder_route(recorder);
    return true;
}

void recorder_route(struct recorder *recorder)
{
    recorder->stores = timeline.every_call || (recorder->trace_slot && !timeline.slowest_only);
    bool is_plain = timeline.every_call && !timeline.traced && !LOAD(timeline.callback) &&
                    !recorder->callback_slot;
    recorder->fast_room = is_plain ? recorder->stack_room : 0;
}

void recorder_keep(struct thread *thread, struct recorder *recorder, unsigned priority,
                   struct timeline_item item)
{
    struct item_writer *writer = thread->timeline;
    if (recorder->stores)
        store_add(&writer->store, priority, item);
    if (recorder->slowest.pool)
        capture_add(&recorder->slowest, priority, item);
    if (recorder->callback.pool)
        capture_add(&recorder->callback, priority, item);
}

static void forget_open_calls(struct recorder *recorder)
{
    PUBLISH(recorder->shared->stacked, 0);
    recorder_set_depth(recorder, 0);
    traces_abandon(recorder);
}

void recorder_note_owner(const struct track *track)
{
    const struct recorder *recorder = track->timeline;
    recorder->shared->tid = track->tree->is_fiber ? 0 : track->tree->tid;
    memcpy(recorder->shared->name, track->tree->name, LIVE_NAME_SIZE);
}

static void clear_counts(struct recorder *recorder)
{
    struct timeline_track *shared = recorder->shared;
    forget_open_calls(recorder);
    shared->calls = shared->short_calls = shared->marks = shared->refused_marks = 0;
    shared->traces = 0;
    PUBLISH(shared->resets, LOAD(arena->process.control.resets));
}

/* Notes a stop or reset. Frames that are open now will be reopened with this start time. */
static void note_break(const struct track *track, uint64_t recording_time)
{
    struct recorder *recorder = track->timeline;
    recorder->break_at = recording_time;
    recorder->inherited_waited = recorder_waited(track);
}

static void tree_reset(struct track *track)
{
    if (!track->timeline)
        return;
    clear_counts(track->timeline);
    note_break(track, LOAD(arena->process.control.reset_at));
}

static struct recorder *renew_recorder(struct recorder *recorder)
{
    struct timeline_track *shared = track_memory(sizeof *shared);
    if (!shared || (!recorder && !(recorder = private_allocate(sizeof *recorder))))
        return NULL;
    *recorder = (struct recorder){.shared = shared, .generation = process_generation};
    shared->resets = LOAD(arena->process.control.resets);
    if (timeline_file)
        PUSH_SHARED(timeline_file->tracks, shared, next);
    return recorder;
}

static void attach_writer(struct thread *thread)
{
    struct item_writer *writer = thread->timeline;
    if (writer && writer->generation != process_generation)
        memset(writer, 0, sizeof *writer);
    if (!writer && !(writer = thread->timeline = private_allocate(sizeof *writer)))
        return;
    writer->generation = process_generation;
    uint64_t resets = LOAD(arena->process.control.resets);
    if (!timeline_file || writer->store.resets == resets)
        return;
    store_follow_reset(&writer->store, resets);
    if (timeline.slowest_only)
        slowest_follow_reset(resets);
}

/* The previous thread's items stay, so store its name with a priority that outlasts theirs. */
static void end_previous_owner(struct track *track, uint64_t now)
{
    struct recorder *recorder = track->timeline;
    struct thread *thread = track->tree->is_fiber
                                ? this_thread
                                : (struct thread *)((char *)track - offsetof(struct thread, own));
    uint64_t last_ran_at =
        recorder->last_ran_at > recorder->started_at ? recorder->last_ran_at : now;
    if (thread)
        attach_writer(thread);
    if (thread && thread->timeline) {
        calls_end_all(thread, track, last_ran_at);
        if (timeline_file &&
            (timeline.every_call || (!timeline.slowest_only && recorder->has_traced)))
            marks_name_track(
                thread, recorder, NULL,
                timeline_priority((last_ran_at - recorder->started_at) & TIMELINE_PAYLOAD));
    }
    forget_open_calls(recorder);
}

static void tree_started(struct track *track)
{
    uint64_t now = clock_ticks();
    struct recorder *recorder = track->timeline;
    bool is_current = recorder && recorder->generation == process_generation;
    if (is_current && recorder->shared->resets != LOAD(arena->process.control.resets))
        clear_counts(recorder);
    if (is_current && recorder->shared->tree == track->tree) {
        end_previous_owner(track, now);
    } else {
        if (is_current) /* The old tree keeps its open calls, and any trace of --slowest. */
            capture_discard(&recorder->callback);
        if (!(recorder = track->timeline = renew_recorder(recorder)))
            return;
    }
    recorder->started_at = now;
    recorder->left_at = recorder->break_at = 0;
    recorder->has_traced = false;
    recorder->stopped_ticks_seen = LOAD(arena->process.control.stopped_ticks);
    recorder->shared->tree = track->tree;
    recorder->shared->waited_ticks = recorder_waited(track);
    recorder->position = __atomic_add_fetch(&last_track_id, 1, __ATOMIC_RELAXED);
    PUBLISH(recorder->shared->id, (uint32_t)recorder->position);
    recorder_note_owner(track);
    recorder_route(recorder);
    if (timeline_file)
        PUBLISH(track->tree->timeline, (uintptr_t)recorder->shared);
}

bool recorder_attach(struct thread *thread)
{
    attach_writer(thread);
    if (!thread->track->timeline)
        tree_started(thread->track);
    struct item_writer *writer = thread->timeline;
    if (writer)
        writer->running = thread->track->timeline;
    return writer && writer->running;
}

static void thread_started(struct thread *thread)
{
    recorder_attach(thread);
}

static void thread_ended(struct thread *thread)
{
    struct recorder *recorder = thread->own.timeline;
    if (!recorder)
        return;
    recorder_note_owner(&thread->own);
    SYS(SYS_prctl, PR_GET_NAME, recorder->shared->name);
    recorder->last_ran_at = clock_ticks();
}

/* The track's sum does not include this wait yet. Where it does, `resumed` corrects this. */
static void gap(struct thread *thread, struct live_node *node, uint64_t wait_ticks)
{
    (void)node;
    const struct recorder *recorder = thread->track->timeline;
    if (recorder)
        recorder->shared->waited_ticks = recorder_waited(thread->track) + wait_ticks;
}

/* Time switched out, or in a stop that a blocked thread never saw, is not CPU time. */
static void add_time_away(struct thread *thread, struct recorder *recorder, uint64_t now)
{
    if (recorder->left_at && recorder->left_at < now)
        recorder->away_ticks += now - recorder->left_at;
    else if (recorder->shared->stacked)
        recorder->away_ticks += thread->control.stopped_ticks - recorder->stopped_ticks_seen;
    recorder->stopped_ticks_seen = thread->control.stopped_ticks;
    recorder->left_at = 0;
    recorder->shared->waited_ticks = recorder_waited(thread->track);
}

static void resumed(struct thread *thread)
{
    struct item_writer *writer = thread->timeline;
    struct recorder *before = writer ? writer->running : NULL;
    if (!recorder_attach(thread))
        return;
    struct recorder *recorder = thread->track->timeline;
    uint64_t now = thread->track->tree->last_ticks;
    uint64_t recording_time = control_recording_time(&thread->control, now);
    if (before != recorder || !recorder->shared->tid)
        recorder_note_owner(thread->track);
    if (before && before != recorder)
        before->left_at = before->last_ran_at = now;
    recorder_route(recorder);
    add_time_away(thread, recorder, now);
    if (thread->stopped) {
        calls_end_all(thread, thread->track, thread->control.stopped_at);
        note_break(thread->track, recording_time);
        return;
    }
    calls_match_frames(thread, now);
    if (!recorder->break_at || recorder->break_at > recording_time)
        note_break(thread->track, recording_time);
    recorder->inherited_start = now - (recording_time - recorder->break_at);
    recorder->break_at = 0;
}

const struct feature timeline_feature = {
    .wanted = is_asked_for,
    .file_bytes = file_bytes,
    .loaded = loaded,
    .process_started = process_started,
    .thread_started = thread_started,
    .thread_ended = thread_ended,
    .tree_started = tree_started,
    .tree_reset = tree_reset,
    .resumed = resumed,
    .gap = gap,
    .recorded = marks_recorded,
    .follows_calls = has_clock,
    .opened = calls_opened,
    .closed = calls_closed,
};
