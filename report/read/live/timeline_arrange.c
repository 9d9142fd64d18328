/* Puts a timeline's items in pre-order, and makes them nest whatever the file holds. */
#include "report/read/live/timeline.h"

#include <stdlib.h>

static int compare_entries(const void *left, const void *right)
{
    const struct timeline_item *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (int16_t)(a->order - b->order);
}

/* A call may be on its stack, in the store and in a trace at once. */
static void merge_copy(struct entry *kept, const struct entry *copy)
{
    uint32_t captured = (kept->flags | copy->flags) & ENTRY_CAPTURED;
    if (kept->flags & ENTRY_OPEN)
        *kept = *copy;
    else if (timeline_kind(&kept->item) == TIMELINE_CALL && !(copy->flags & ENTRY_OPEN))
        kept->item.head |= copy->item.head & TIMELINE_TRACE;
    kept->flags |= captured;
}

static void merge_copies(struct timeline_reading *timeline)
{
    struct entry *entries = timeline->entries.items;
    uint32_t count = 0;
    ARRAY_EACH(entry, timeline->entries) {
        if (count && compare_entries(&entries[count - 1], entry) == 0)
            merge_copy(&entries[count - 1], entry);
        else
            entries[count++] = *entry;
    }
    timeline->entries.count = count;
}

struct nesting {
    struct entry *entries;
    uint32_t open;      /* The innermost call that may hold the next entry. */
    uint64_t free_from; /* When the last call before it ended. */
};

static uint64_t end_of(const struct entry *call)
{
    return add_saturating(call->item.start, entry_ticks(call));
}

static void leave_ended_calls(struct nesting *nesting, const struct timeline_item *item)
{
    while (nesting->open != NO_NODE) {
        const struct entry *call = &nesting->entries[nesting->open];
        if (item->start < end_of(call) ||
            (item->start == end_of(call) && (int16_t)(item->depth - call->item.depth) > 0))
            return;
        nesting->free_from = end_of(call);
        nesting->open = call->parent;
    }
}

/* An instant or a gauge value outlives its call, and a trace its callers. */
static bool has_its_parent(const struct timeline_item *item, const struct entry *parent)
{
    enum timeline_kind kind = timeline_kind(item);
    if (kind == TIMELINE_INSTANT || kind == TIMELINE_GAUGE)
        return true;
    if (kind == TIMELINE_CALL && (item->head & TIMELINE_TRACE))
        return true;
    if (!parent)
        return kind == TIMELINE_CALL && item->depth == 0;
    return item->depth == (uint16_t)(parent->item.depth + 1);
}

static bool is_event(const struct entry *entry)
{
    enum timeline_kind kind = timeline_kind(&entry->item);
    return kind == TIMELINE_CALL || kind == TIMELINE_WAIT ||
           (kind >= TIMELINE_INSTANT && kind <= TIMELINE_RECORD);
}

static void nest(struct nesting *nesting, uint32_t index)
{
    struct entry *entry = &nesting->entries[index];
    leave_ended_calls(nesting, &entry->item);
    const struct entry *parent = nesting->open == NO_NODE ? NULL : &nesting->entries[nesting->open];
    entry->parent = nesting->open;
    if (entry->item.start < nesting->free_from || !has_its_parent(&entry->item, parent)) {
        entry->flags |= ENTRY_LEFT_OUT;
        return;
    }
    if (timeline_kind(&entry->item) != TIMELINE_CALL)
        return;
    if (parent && end_of(entry) > end_of(parent))
        entry->item.head -= end_of(entry) - end_of(parent);
    nesting->open = index;
}

void timeline_arrange(struct timeline_reading *timeline)
{
    struct entry *entries = timeline->entries.items;
    if (!entries)
        return;
    qsort(entries, timeline->entries.count, sizeof *entries, compare_entries);
    merge_copies(timeline);
    struct nesting nesting = {0};
    for (uint32_t i = 0; i < timeline->entries.count; i++) {
        if (i == 0 || entries[i].item.track != entries[i - 1].item.track)
            nesting = (struct nesting){entries, NO_NODE, 0};
        if (is_event(&entries[i]))
            nest(&nesting, i);
    }
}

#define CAPTURED_WEIGHT (1ULL << 62)

/* A weight is at most the enclosing call's, so a call is never evicted before its contents. */
static uint64_t weight_of(const struct entry *entries, const struct entry *entry)
{
    enum timeline_kind kind = timeline_kind(&entry->item);
    if (kind == TIMELINE_RECORD || kind == TIMELINE_FLOW)
        entry = &entries[entry->parent];
    uint64_t ticks = kind == TIMELINE_INSTANT || kind == TIMELINE_GAUGE || kind == TIMELINE_WAIT
                         ? timeline_priority_ticks(timeline_mark_priority(&entry->item))
                         : entry_ticks(entry);
    return ticks | (entry->flags & ENTRY_CAPTURED ? CAPTURED_WEIGHT : 0);
}

static bool counts(const struct entry *entry)
{
    return is_event(entry) && !(entry->flags & ENTRY_LEFT_OUT);
}

/* The weight of the last event that fits, a byte at a time, and how many of that weight fit. */
static uint64_t least_weight(const struct timeline_reading *timeline, uint64_t *room)
{
    uint64_t least = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        uint64_t tally[256] = {0};
        ARRAY_EACH(entry, timeline->entries) {
            if (!counts(entry))
                continue;
            uint64_t weight = weight_of(timeline->entries.items, entry) >> shift;
            tally[weight & 255] += weight >> 8 == least;
        }
        unsigned byte = 255;
        for (; byte > 0 && tally[byte] < *room; byte--)
            *room -= tally[byte];
        least = least << 8 | byte;
    }
    return least;
}

void timeline_apply_cap(struct timeline_reading *timeline)
{
    uint64_t room = timeline->file.max_events;
    if (timeline->entries.count <= room)
        return;
    uint64_t least = least_weight(timeline, &room);
    ARRAY_EACH(entry, timeline->entries) {
        if (!counts(entry))
            continue;
        uint64_t weight = weight_of(timeline->entries.items, entry);
        if (weight == least && room > 0) {
            room--;
        } else if (weight <= least) {
            entry->flags |= ENTRY_LEFT_OUT;
            if (entry_ticks(entry) > timeline->cut_ticks)
                timeline->cut_ticks = entry_ticks(entry);
        }
    }
}

static uint32_t first_from(const struct timeline_reading *timeline, uint64_t id)
{
    uint32_t low = 0, high = timeline->entries.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (timeline->entries.items[middle].item.track < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct entry_range timeline_track_entries(const struct timeline_reading *timeline, uint32_t id)
{
    return (struct entry_range){first_from(timeline, id), first_from(timeline, id + 1ULL)};
}
