/* Everything on the timeline that is not a call: instants, gauges, flows, records, track names. */
#include "shim/core/annotations.h"
#include "shim/features/timeline/recorder.h"
#include "shim/os/clock.h"
#include "shim/os/text.h"

enum {
    MARKS_PER_CALL = 255,
    GAUGE_LABEL_SIZE = 320,
    CLOCK_PROBES = 4
};

/*
 * A string goes into the items themselves. Interned, a server's request IDs would never be evicted,
 * and would take the tree's memory.
 */
struct mark {
    enum timeline_kind kind;
    uint64_t name;
    struct treeprof_value value;
    uint64_t start;
    unsigned priority;
};

static bool has_text(struct treeprof_value value)
{
    return value.type == TREEPROF_TYPE_STRING || value.type == TREEPROF_TYPE_BYTES;
}

static uint32_t item_count(const struct mark *mark)
{
    uint32_t length = has_text(mark->value) ? mark->value.length : 0;
    return 1 + (length + TIMELINE_TEXT_BYTES - 1) / TIMELINE_TEXT_BYTES;
}

/* To be called for each of the mark's items in turn. */
static struct timeline_item mark_item(struct recorder *recorder, const struct mark *mark,
                                      uint32_t index)
{
    struct treeprof_value value = mark->value;
    if (index == 0)
        return recorder_item(
            recorder, mark->start, has_text(value) ? value.length : value.bits,
            timeline_mark_head(mark->kind, mark->name, value.type, mark->priority));
    uint64_t words[2] = {0};
    uint32_t done = (index - 1) * TIMELINE_TEXT_BYTES;
    uint32_t left = value.length - done;
    memcpy(words, (const char *)value.bits + done,
           left < TIMELINE_TEXT_BYTES ? left : TIMELINE_TEXT_BYTES);
    return recorder_item(recorder, mark->start, words[0], timeline_head(TIMELINE_TEXT, words[1]));
}

/* 0 without memory. */
static uint64_t name_number(struct thread *thread, const char *name, size_t length)
{
    const struct live_string *string = intern_bytes(&thread->track->slab, name, length);
    return string ? ((uintptr_t)string - (uintptr_t)arena) / TIMELINE_NAME_UNIT : 0;
}

/* The thread's recorder if items are being stored now; else NULL. */
static struct recorder *active_recorder(struct thread *thread)
{
    if (!timeline_file || !thread_is_recording(thread))
        return NULL;
    struct recorder *recorder = recorder_of(thread);
    return recorder && (recorder->stores || recorder->slowest.pool) ? recorder : NULL;
}

/*
 * Puts the mark on the stack until its call ends and gives it a priority. Until then, that byte
 * counts the call's marks.
 */
static bool attach_to_call(struct recorder *recorder, struct mark mark)
{
    struct timeline_track *shared = recorder->shared;
    uint32_t slot = shared->stacked - 1;
    while (timeline_kind(&shared->stack[slot]) == TIMELINE_TEXT)
        slot--;
    const struct timeline_item *before = &shared->stack[slot];
    mark.priority =
        timeline_kind(before) == TIMELINE_OPEN ? 1 : timeline_mark_priority(before) + 1U;
    uint32_t count = item_count(&mark);
    if (mark.priority > MARKS_PER_CALL || !recorder_has_room(recorder, count))
        return false;
    mark.start = clock_ticks();
    for (uint32_t i = 0; i < count; i++)
        shared->stack[shared->stacked + i] = mark_item(recorder, &mark, i);
    PUBLISH(shared->stacked, shared->stacked + count);
    return true;
}

void marks_recorded(struct thread *thread, const char *key, struct treeprof_value value)
{
    struct recorder *recorder = active_recorder(thread);
    if (!recorder || !recorder->shared->stacked)
        return;
    struct mark mark = {.kind = TIMELINE_RECORD,
                        .name = name_number(thread, key, strlen(key)),
                        .value = value_measured(thread->track, value, VALUE_LENGTH_LIMIT)};
    if (!mark.name || !attach_to_call(recorder, mark))
        recorder->shared->refused_marks++;
}

void timeline_flow(uint64_t id)
{
    struct thread *thread = thread_enter(CALLER_SP());
    if (!thread)
        return;
    struct recorder *recorder = active_recorder(thread);
    struct mark mark = {.kind = TIMELINE_FLOW, .value = {id, TREEPROF_TYPE_UNSIGNED, 0}};
    if (recorder && !(recorder->shared->stacked && attach_to_call(recorder, mark)))
        recorder->shared->refused_marks++;
    thread_leave(thread);
}

static struct mark_clock *clock_of(struct item_writer *writer, const char *name)
{
    uint64_t first = (uintptr_t)name * 0x9e3779b97f4a7c15 >> 40;
    struct mark_clock *clock = NULL;
    for (unsigned i = 0; i < CLOCK_PROBES; i++) {
        clock = &writer->mark_clocks[(first + i) % MARK_CLOCKS];
        if (!clock->name)
            clock->name = name;
        if (clock->name == name)
            break;
    }
    return clock;
}

/*
 * A mark has no length, so its priority comes from the highest bit of the clock that has changed
 * since the last mark of that name. At the cap, a frequent name then thins out evenly over the run,
 * and a rare one stays.
 */
static unsigned priority_by_rarity(struct item_writer *writer, const char *name, uint64_t now)
{
    struct mark_clock *clock = clock_of(writer, name);
    uint64_t changed_bits = (now ^ clock->ticks) & TIMELINE_PAYLOAD;
    clock->ticks = now;
    return timeline_priority(changed_bits) & ~1U;
}

static void keep_now(struct thread *thread, struct recorder *recorder, const char *literal,
                     struct mark mark)
{
    recorder->shared->marks += recorder->stores;
    if (!mark.name)
        return;
    mark.start = clock_ticks();
    mark.priority = priority_by_rarity(thread->timeline, literal, mark.start);
    for (uint32_t i = 0; i < item_count(&mark); i++)
        recorder_keep(thread, recorder, mark.priority, mark_item(recorder, &mark, i));
}

void timeline_event(const char *name, struct treeprof_value tag)
{
    annotate_count(name, 1);
    struct thread *thread = timeline_file ? thread_enter(CALLER_SP()) : NULL;
    if (!thread)
        return;
    struct recorder *recorder = active_recorder(thread);
    if (recorder)
        keep_now(thread, recorder, name,
                 (struct mark){.kind = TIMELINE_INSTANT,
                               .name = name_number(thread, name, strlen(name)),
                               .value = value_measured(thread->track, tag, TAG_LENGTH_LIMIT)});
    thread_leave(thread);
}

void timeline_add_wait(struct thread *thread, const struct live_amount *lock,
                       const struct timeline_wait *wait)
{
    struct recorder *recorder = active_recorder(thread);
    if (!recorder || !recorder->shared->stacked || wait->ticks < timeline.min_ticks)
        return;
    struct mark mark = {.kind = TIMELINE_WAIT,
                        .name = ((uintptr_t)lock - (uintptr_t)arena) / TIMELINE_NAME_UNIT,
                        .value = {(uintptr_t)wait, TREEPROF_TYPE_BYTES, sizeof *wait},
                        .start = thread->track->tree->last_ticks,
                        .priority = timeline_priority(wait->ticks & TIMELINE_PAYLOAD)};
    recorder->shared->marks += recorder->stores;
    for (uint32_t i = 0; i < item_count(&mark); i++)
        recorder_keep(thread, recorder, mark.priority, mark_item(recorder, &mark, i));
}

static uint64_t gauge_label(struct thread *thread, const char *key, const char *unit)
{
    char label[GAUGE_LABEL_SIZE];
    struct builder text = builder_on(label, TAG_LENGTH_LIMIT + 1);
    builder_add(&text, key);
    size_t length = text.length + 1;
    text = builder_on(label + length, sizeof label - length);
    builder_add(&text, unit);
    return name_number(thread, label, length + text.length);
}

void timeline_gauge(const char *key, struct treeprof_value value, const char *unit)
{
    struct thread *thread = thread_enter(CALLER_SP());
    if (!thread)
        return;
    struct recorder *recorder = active_recorder(thread);
    if (recorder && has_text(value))
        recorder->shared->refused_marks++;
    else if (recorder)
        keep_now(thread, recorder, key,
                 (struct mark){.kind = TIMELINE_GAUGE,
                               .name = gauge_label(thread, key, unit),
                               .value = value});
    thread_leave(thread);
}

void marks_name_track(struct thread *thread, struct recorder *recorder, struct capture *capture,
                      unsigned priority)
{
    struct timeline_track *shared = recorder->shared;
    if (capture)
        recorder_note_owner(thread->track);
    shared->name[LIVE_NAME_SIZE - 1] = '\0';
    struct mark mark = {
        .kind = TIMELINE_TRACK,
        .name = shared->tid,
        .value = {(uintptr_t)shared->name, TREEPROF_TYPE_STRING, (uint32_t)strlen(shared->name)},
        .start = clock_ticks(),
        .priority = priority};
    struct item_writer *writer = thread->timeline;
    for (uint32_t i = 0; i < item_count(&mark); i++) {
        if (capture)
            capture_add(capture, priority, mark_item(recorder, &mark, i));
        else
            store_add(&writer->store, priority, mark_item(recorder, &mark, i));
    }
}
