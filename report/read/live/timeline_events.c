/* One track's arranged items as a thread's events. */
#include "report/read/live/timeline.h"
#include "report/read/live/undercounted.h"

#include <stdlib.h>

enum {
    LONGEST_TEXT = 4096
};

void timeline_reading_free(struct timeline_reading *timeline)
{
    free(timeline->entries.items);
    free(timeline->tracks.items);
    free(timeline->strays.items);
    free(timeline->waits.items);
    index_free(&timeline->track_index);
    index_free(&timeline->stray_index);
}

struct filler {
    struct reading *reading;
    struct timeline_reading *timeline;
    struct thread *thread;
    uint64_t idle_ns;
    uint32_t first;
    uint32_t *event_of; /* For each entry: its event, or for one without, the nearest around it. */
    ARRAY(uint32_t) path;
};

struct stray_search {
    const struct stray_node *strays;
    uint64_t link;
};

static bool is_stray(const void *context, uint32_t item)
{
    const struct stray_search *search = context;
    return search->strays[item].link == search->link;
}

/* Reads each node once, however many threads used it. INDEX_NONE if the file is damaged. */
static uint32_t stray_at(struct filler *filler, uint64_t link)
{
    struct timeline_reading *timeline = filler->timeline;
    struct stray_search search = {timeline->strays.items, link};
    uint32_t found = index_find(&timeline->stray_index, hash_mix(0, link), is_stray, &search);
    struct live_node node;
    if (found != INDEX_NONE ||
        !reading_record(filler->reading, LIVE_NODES, link, &node, sizeof node))
        return found;
    struct stray_node stray = {.link = link, .parent = node.parent};
    if (node.parent) {
        stray.symbol = reading_node_symbol(filler->reading, &node);
        stray.tag = reading_node_tag(filler->reading, &node);
        undercounted_note(filler->reading, node.key, stray.symbol);
    }
    *ARRAY_ADD(timeline->strays) = stray;
    index_add(&timeline->stray_index, hash_mix(0, link), timeline->strays.count - 1);
    return timeline->strays.count - 1;
}

/* Collects the ancestors that the thread lacks, and returns the node that they hang from. */
static uint32_t climb(struct filler *filler, uint64_t link)
{
    struct reading *reading = filler->reading;
    filler->path.count = 0;
    for (;;) {
        const struct placed_node *placed =
            filler->thread == reading->thread ? reading_placed(reading, link) : NULL;
        if (placed)
            return placed->node;
        uint32_t index = stray_at(filler, link);
        if (index == INDEX_NONE)
            return NO_NODE;
        struct stray_node *stray = &filler->timeline->strays.items[index];
        if (!stray->parent)
            return NO_NODE;
        if (stray->owner == filler->timeline->threads_filled)
            return stray->node;
        stray->owner = filler->timeline->threads_filled;
        stray->node = NO_NODE; /* Ends a damaged file's cycle. */
        *ARRAY_ADD(filler->path) = index;
        link = stray->parent;
    }
}

static uint32_t node_at(struct filler *filler, uint64_t link)
{
    uint32_t node = climb(filler, link);
    /* Many threads on one deep path would multiply a small file. */
    if (filler->path.count > filler->timeline->strays_allowed)
        return NO_NODE;
    filler->timeline->strays_allowed -= filler->path.count;
    while (filler->path.count && !filler->reading->failed) {
        uint32_t index = filler->path.items[--filler->path.count];
        struct stray_node *stray = &filler->timeline->strays.items[index];
        node = stray->node = thread_child(filler->thread, node, stray->symbol, stray->tag);
    }
    return node;
}

static uint64_t node_link(const struct reading *reading, const struct entry *call)
{
    return reading->live.base + (uint64_t)(uint32_t)call->item.value * TIMELINE_NODE_UNIT;
}

static bool fill_call(struct filler *filler, const struct entry *entry, struct event *event)
{
    const struct reading *reading = filler->reading;
    uint64_t ticks = entry_ticks(entry);
    uint64_t wait_ns = reading_ns(reading, entry->item.value >> 32 << timeline_wait_shift(ticks));
    uint64_t end_ns = reading_monotonic_ns(reading, add_saturating(entry->item.start, ticks));
    if (entry->flags & ENTRY_OPEN)
        wait_ns = add_saturating(wait_ns, filler->idle_ns);
    event->kind = EVENT_CALL;
    event->node = node_at(filler, node_link(reading, entry));
    event->wall_ns = less_or_zero(end_ns, event->start_ns);
    event->cpu_ns = less_or_zero(event->wall_ns, wait_ns);
    if (entry->item.head & TIMELINE_TRACE)
        event->flags |= EVENT_TRACE;
    if ((entry->flags & (ENTRY_OPEN | ENTRY_OVER)) == ENTRY_OPEN ||
        (entry->item.head & TIMELINE_PARTIAL))
        event->flags |= EVENT_UNFINISHED;
    return event->node != NO_NODE;
}

bool timeline_mark_bytes(const struct timeline_reading *timeline, uint32_t index, char *bytes)
{
    const struct timeline_item *mark = &timeline->entries.items[index].item;
    for (uint32_t piece = 1, done = 0; done < mark->value; piece++, done += TIMELINE_TEXT_BYTES) {
        if (piece >= timeline->entries.count - index)
            return false;
        const struct timeline_item *item = &timeline->entries.items[index + piece].item;
        if (timeline_kind(item) != TIMELINE_TEXT || item->start != mark->start ||
            item->order != (uint16_t)(mark->order + piece))
            return false;
        uint64_t left = mark->value - done;
        memcpy(bytes + done, (uint64_t[]){item->value, item->head},
               left < TIMELINE_TEXT_BYTES ? left : TIMELINE_TEXT_BYTES);
    }
    return true;
}

bool timeline_mark_value(struct profile *profile, const struct timeline_reading *timeline,
                         uint32_t index, struct datum *value)
{
    const struct timeline_item *mark = &timeline->entries.items[index].item;
    *value = (struct datum){mark->value, timeline_mark_type(mark)};
    if (value->type != DATUM_STRING && value->type != DATUM_BYTES)
        return value->type < DATUM_STRING;
    if (mark->value > LONGEST_TEXT)
        return false;
    char text[LONGEST_TEXT];
    if (!timeline_mark_bytes(timeline, index, text))
        return false;
    value->bits = profile_intern_bytes(profile, mark->value ? text : "", mark->value);
    return true;
}

static void split_off_unit(struct profile *profile, struct event *gauge)
{
    const char *label = profile_text(profile, gauge->name);
    size_t key_length = strlen(label);
    if (key_length + 1 < profile_text_length(profile, gauge->name))
        gauge->unit = profile_intern(profile, label + key_length + 1);
    gauge->name = profile_intern(profile, label);
}

static bool fill_mark(struct filler *filler, uint32_t index, struct event *event)
{
    static const uint8_t kinds[] = {[TIMELINE_INSTANT] = EVENT_INSTANT,
                                    [TIMELINE_GAUGE] = EVENT_GAUGE,
                                    [TIMELINE_FLOW] = EVENT_FLOW,
                                    [TIMELINE_RECORD] = EVENT_RECORD};
    struct reading *reading = filler->reading;
    const struct timeline_item *item = &filler->timeline->entries.items[index].item;
    struct datum value;
    if (!timeline_mark_value(reading->profile, filler->timeline, index, &value))
        return false;
    event->kind = kinds[timeline_kind(item)];
    event->value_type = (uint8_t)value.type;
    event->value_bits = value.bits;
    if (timeline_mark_name(item))
        event->name = reading_text(reading, reading->live.base +
                                                timeline_mark_name(item) * TIMELINE_NAME_UNIT);
    if (event->kind == EVENT_GAUGE)
        split_off_unit(reading->profile, event);
    return event->parent != NO_NODE || event->kind == EVENT_INSTANT || event->kind == EVENT_GAUGE;
}

/* TREEPROF_FUNCTION in an instrumented function: two frames, but one node and one call. */
static bool repeats_parent(const struct filler *filler, const struct entry *entry,
                           const struct event *event)
{
    return event->parent != NO_NODE &&
           filler->thread->events.items[event->parent].node == event->node &&
           (uint32_t)filler->timeline->entries.items[entry->parent].item.value !=
               (uint32_t)entry->item.value;
}

/* The index of the event that stands for the entry, or of the call around it. */
static uint32_t add_event(struct filler *filler, uint32_t index)
{
    struct entry *entry = &filler->timeline->entries.items[index];
    enum timeline_kind kind = timeline_kind(&entry->item);
    /* A thread other than the reading's own is yet to be added to the process. */
    if (kind == TIMELINE_WAIT && !(entry->flags & ENTRY_LEFT_OUT))
        timeline_note_wait(filler->reading, filler->timeline, index,
                           filler->reading->process->threads.count -
                               (filler->thread == filler->reading->thread));
    if (kind == TIMELINE_OPEN || kind > TIMELINE_RECORD)
        return NO_NODE;
    uint32_t parent =
        entry->parent == NO_NODE ? NO_NODE : filler->event_of[entry->parent - filler->first];
    if (entry->flags & ENTRY_LEFT_OUT)
        return parent;
    struct event event = {.parent = parent,
                          .node = NO_NODE,
                          .start_ns = reading_monotonic_ns(filler->reading, entry->item.start)};
    if (!(kind == TIMELINE_CALL ? fill_call(filler, entry, &event)
                                : fill_mark(filler, index, &event))) {
        entry->flags |= ENTRY_LEFT_OUT;
        return parent;
    }
    if (kind == TIMELINE_CALL && repeats_parent(filler, entry, &event)) {
        filler->thread->events.items[parent].flags |= event.flags & EVENT_TRACE;
        return parent;
    }
    *ARRAY_ADD(filler->thread->events) = event;
    return filler->thread->events.count - 1;
}

void timeline_add_events(struct reading *reading, struct timeline_reading *timeline,
                         struct entry_range range, struct thread *thread, uint64_t idle_ns)
{
    struct filler filler = {.reading = reading,
                            .timeline = timeline,
                            .thread = thread,
                            .idle_ns = idle_ns,
                            .first = range.first,
                            .event_of = allocate(range.end - range.first, sizeof(uint32_t))};
    timeline->threads_filled++;
    for (uint32_t i = range.first; i < range.end && !reading->failed; i++)
        filler.event_of[i - range.first] = add_event(&filler, i);
    free(filler.event_of);
    free(filler.path.items);
}
