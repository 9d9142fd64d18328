/* A live file's timeline: gives each track to its thread, and says what was left out. */
#include "report/read/live/timeline.h"

#include "base/units.h"
#include "format/control.h"
#include "report/model/dropped.h"
#include "report/model/trace_names.h"

#include <stdlib.h>

/* Everything is read at the first tree, since the cap holds for the whole process. */
static struct timeline_reading *timeline_of(struct reading *reading)
{
    if (!reading->timeline && reading->live.timeline) {
        struct timeline_reading *timeline = reading->timeline = allocate(1, sizeof *timeline);
        reading->process->has_timeline = timeline_gather(reading, timeline);
        timeline->strays_allowed = reading->size / sizeof(struct timeline_item) * 4;
        timeline_arrange(timeline);
        timeline_apply_cap(timeline);
    }
    return reading->timeline && reading->process->has_timeline ? reading->timeline : NULL;
}

/* False if the track has no entries, or they have a thread already. */
static bool claim(struct timeline_reading *timeline, struct entry_range range)
{
    if (range.first == range.end || (timeline->entries.items[range.first].flags & ENTRY_CLAIMED))
        return false;
    timeline->entries.items[range.first].flags |= ENTRY_CLAIMED;
    return true;
}

static uint64_t idle_ns(const struct reading *reading)
{
    const struct live_control *control = &reading->live.control;
    const struct live_tree *tree = &reading->tree;
    if (tree->state >= LIVE_TREE_ENDED)
        return 0;
    uint64_t ticks = 0;
    if (!reading->tree_was_reset && control->stopped_ticks > tree->stopped_ticks_seen)
        ticks = control->stopped_ticks - tree->stopped_ticks_seen;
    if (tree->state == LIVE_TREE_ACTIVE)
        return add_saturating(reading_ns(reading, ticks), reading->remainder_wait_ns);
    return reading_ns(reading, ticks + control_recorded_since(control, tree, reading->end_ticks));
}

/* The tree knows where TREEPROF_TAG has moved a call that is still open; the stack does not. */
static void retag_open_calls(struct reading *reading)
{
    struct thread *thread = reading->thread;
    const struct placed_node *current = reading_placed(reading, reading->tree.current);
    if (!current || thread->events.count == 0)
        return;
    uint32_t node = current->node;
    for (uint32_t at = thread->events.count - 1; at != NO_NODE && node != NO_NODE;) {
        struct event *event = &thread->events.items[at];
        const struct node *tagged = &thread->nodes.items[node];
        at = event->parent;
        if (event->kind != EVENT_CALL || !(event->flags & EVENT_UNFINISHED))
            continue;
        const struct node *opened = &thread->nodes.items[event->node];
        if (opened->symbol != tagged->symbol)
            return;
        event->node = node;
        node = tagged->parent;
    }
}

void timeline_read_tree(struct reading *reading)
{
    struct timeline_reading *timeline = timeline_of(reading);
    const struct timeline_track *track =
        timeline ? timeline_track_at(timeline, reading->tree.timeline) : NULL;
    if (reading->tree.state == LIVE_TREE_UNUSED)
        reading->thread->merged = 0; /* Its figures and its count are in another tree. */
    if (!track)
        return;
    struct entry_range range = timeline_track_entries(timeline, track->id);
    if (!claim(timeline, range))
        return;
    timeline_add_events(reading, timeline, range, reading->thread, idle_ns(reading));
    if (track->stacked)
        retag_open_calls(reading);
}

static void name_thread(struct reading *reading, struct thread *thread, uint64_t tid, text_id name)
{
    thread->kind = tid ? THREAD_KERNEL : THREAD_FIBER;
    thread->tid = (uint32_t)tid;
    thread->name = profile_text_length(reading->profile, name) ? name : NO_TEXT;
}

/* A thread whose tree was merged into another keeps its timeline, on nodes without figures. */
static void add_merged_thread(struct reading *reading, struct timeline_reading *timeline,
                              struct entry_range range, const struct timeline_track *track)
{
    if (!claim(timeline, range))
        return;
    struct thread thread = {0};
    timeline_add_events(reading, timeline, range, &thread, 0);
    for (uint32_t i = range.first; i < range.end; i++) {
        const struct timeline_item *item = &timeline->entries.items[i].item;
        struct datum name;
        if (timeline_kind(item) == TIMELINE_TRACK &&
            timeline_mark_value(reading->profile, timeline, i, &name) && name.type == DATUM_STRING)
            name_thread(reading, &thread, timeline_mark_name(item), (text_id)name.bits);
    }
    if (track)
        name_thread(reading, &thread, track->tid,
                    profile_intern_bytes(reading->profile, track->name,
                                         strnlen(track->name, sizeof track->name)));
    thread_sum_totals(&thread);
    if (thread.events.count)
        *ARRAY_ADD(reading->process->threads) = thread;
    else
        thread_free(&thread);
}

static void add_merged_threads(struct reading *reading, struct timeline_reading *timeline)
{
    ARRAY_EACH(track, timeline->tracks)
        add_merged_thread(reading, timeline, timeline_track_entries(timeline, track->record.id),
                          &track->record);
    for (uint32_t at = 0; at < timeline->entries.count && !reading->failed;) {
        struct entry_range range =
            timeline_track_entries(timeline, timeline->entries.items[at].item.track);
        add_merged_thread(reading, timeline, range, NULL);
        at = range.end > at ? range.end : at + 1;
    }
}

struct tally {
    uint64_t calls, short_calls, marks, refused_marks, traces;
};

static struct tally tally_recorded(const struct reading *reading,
                                   const struct timeline_reading *timeline)
{
    struct tally sum = {0};
    ARRAY_EACH(each, timeline->tracks) {
        const struct timeline_track *track = &each->record;
        if (track->resets != reading->live.control.resets)
            continue;
        sum.calls += track->calls - track->short_calls;
        sum.short_calls += track->short_calls;
        sum.marks += track->marks;
        sum.refused_marks += track->refused_marks;
        sum.traces += track->traces;
    }
    return sum;
}

static void count_down(uint64_t *count)
{
    *count -= *count > 0;
}

/* What was recorded, less what is here. */
static struct tally tally_missing(const struct reading *reading,
                                  const struct timeline_reading *timeline)
{
    struct tally missing = tally_recorded(reading, timeline);
    bool only_slowest = timeline->file.slowest && !timeline->file.every_call;
    ARRAY_EACH(entry, timeline->entries) {
        enum timeline_kind kind = timeline_kind(&entry->item);
        bool is_mark = kind == TIMELINE_INSTANT || kind == TIMELINE_GAUGE || kind == TIMELINE_WAIT;
        if (entry->flags & ENTRY_OPEN)
            continue;
        if (entry->item.head & TIMELINE_TRACE && !(entry->flags & ENTRY_LEFT_OUT))
            count_down(&missing.traces);
        if (only_slowest && kind == TIMELINE_LOST) {
            missing.calls = add_saturating(missing.calls, entry->item.value);
        } else if (only_slowest && (entry->flags & ENTRY_LEFT_OUT)) {
            missing.calls += kind == TIMELINE_CALL;
            missing.marks += is_mark;
        } else if (!only_slowest && !(entry->flags & ENTRY_LEFT_OUT)) {
            missing.calls -= kind == TIMELINE_CALL && missing.calls;
            missing.marks -= is_mark && missing.marks;
        }
    }
    return missing;
}

static void warn_about_cap(struct reading *reading, const struct timeline_reading *timeline)
{
    uint64_t floor = timeline->file.floor < TIMELINE_PRIORITIES ? timeline->file.floor : 0;
    uint64_t ticks = timeline_priority_ticks((unsigned)floor);
    ticks = ticks > timeline->cut_ticks ? ticks : timeline->cut_ticks;
    if (!ticks)
        return;
    char *cause = reading->live.could_not_grow
                      ? copy_text("had no more room")
                      : format_text("reached its cap of %s events",
                                    figure_count(timeline->file.max_events).text);
    char *sentence = format_text("the timeline %s: calls of up to %s may be missing from it", cause,
                                 figure_time(reading_ns(reading, ticks)).text);
    free(cause);
    process_add_warning(reading->profile, reading->process, sentence);
    free(sentence);
}

static void report_missing(struct reading *reading, const struct timeline_reading *timeline)
{
    struct tally missing = tally_missing(reading, timeline);
    struct profile *profile = reading->profile;
    process_add_dropped(profile, reading->process, dropped_key(DROPPED_TIMELINE_CALLS),
                        missing.calls);
    process_add_dropped(profile, reading->process, dropped_key(DROPPED_TIMELINE_SHORT_CALLS),
                        missing.short_calls);
    process_add_dropped(profile, reading->process, dropped_key(DROPPED_TIMELINE_MARKS),
                        add_saturating(missing.marks, missing.refused_marks));
    process_add_dropped(profile, reading->process, dropped_key(DROPPED_FASTER_TRACES),
                        missing.traces);
    if (missing.calls)
        warn_about_cap(reading, timeline);
}

/* A name may have matched while the program ran, in a module that has lost its names since. */
static bool traces_may_be_nameless(const struct reading *reading,
                                   const struct timeline_reading *timeline)
{
    bool has_traces = false, lacks_names = false;
    ARRAY_EACH(entry, timeline->entries)
        has_traces |= (entry->item.head & TIMELINE_TRACE) != 0;
    ARRAY_EACH(module, reading->modules)
        lacks_names |= module->symbols && symbol_module_warning(module->symbols);
    return has_traces && lacks_names;
}

static void warn_about_names(struct reading *reading, const struct timeline_reading *timeline)
{
    if (!timeline->file.trace_names || traces_may_be_nameless(reading, timeline))
        return;
    text_id list = reading_text(reading, timeline->file.trace_names);
    trace_names_check(reading->profile, reading->process, profile_text(reading->profile, list),
                      profile_text_length(reading->profile, list));
}

void timeline_finish_process(struct reading *reading)
{
    struct timeline_reading *timeline = reading->failed ? NULL : timeline_of(reading);
    if (timeline) {
        add_merged_threads(reading, timeline);
        timeline_add_waits(reading, timeline);
        report_missing(reading, timeline);
        warn_about_names(reading, timeline);
    }
    if (reading->timeline)
        timeline_reading_free(reading->timeline);
    free(reading->timeline);
    reading->timeline = NULL;
}
