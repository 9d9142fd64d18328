/* Collects a live file's timeline items. The process may be writing them meanwhile. */
#include "format/openmp.h"
#include "report/read/live/timeline.h"

#include <stdlib.h>

enum {
    /* The sizes of format version 1. These stay when a record grows. */
    SMALLEST_PROCESS = 80,
    SMALLEST_TRACK = 160,
    SMALLEST_CHUNK_HEAD = 32,
    SMALLEST_ITEM = 32,
    LARGEST_RECORD = 4096
};

static bool read_sized(struct reading *reading, uint64_t link, uint32_t stored_size, void *record,
                       size_t size)
{
    const void *bytes = reading_bytes(reading, link, stored_size);
    if (bytes)
        copy_padded(record, size, bytes, stored_size);
    return bytes != NULL;
}

/* A running process, or one that was being copied, may link to what lies past the length. */
static bool is_there(const struct reading *reading, uint64_t link, uint64_t size)
{
    uint64_t offset = link - reading->live.base;
    bool fits = offset <= reading->size && size <= reading->size - offset;
    return link && (fits || reading->live.state == LIVE_PROCESS_EXITED);
}

static bool read_head(struct reading *reading, struct timeline_process *file)
{
    uint32_t size;
    uint64_t link = reading->live.timeline;
    if (!link || !read_sized(reading, link, sizeof size, &size, sizeof size) || size == 0 ||
        !read_sized(reading, link, size, file, sizeof *file))
        return false;
    if (size < SMALLEST_PROCESS || file->item_size < SMALLEST_ITEM ||
        file->item_size > LARGEST_RECORD || file->chunk_head_size < SMALLEST_CHUNK_HEAD ||
        file->track_size < SMALLEST_TRACK)
        return reading_damaged(reading, "the timeline has a wrong record size");
    return true;
}

static uint64_t recording_end(const struct reading *reading)
{
    const struct live_control *control = &reading->live.control;
    bool stopped_before = control->stopped && control->stopped_at < reading->end_ticks;
    return stopped_before ? control->stopped_at : reading->end_ticks;
}

/*
 * A fiber may be destroyed, and a thread cancelled, with calls still open. Those of an OpenMP
 * worker have ended with its last region, and then `are_over` is set.
 */
static uint64_t track_end(struct reading *reading, const struct timeline_track *track,
                          bool *are_over)
{
    struct live_tree tree;
    uint64_t end = recording_end(reading);
    if (!is_there(reading, track->tree, reading->record_sizes[LIVE_TREES]) ||
        !reading_record(reading, LIVE_TREES, track->tree, &tree, sizeof tree))
        return end;
    *are_over = region_ended_at(&tree);
    uint64_t last = *are_over                       ? region_end_ticks(&tree)
                    : tree.state >= LIVE_TREE_ENDED ? tree.last_ticks
                                                    : end;
    return last < end ? last : end;
}

/* A thread that is blocked has yet to see the last reset: its calls count from then on. */
static struct timeline_item since_reset(const struct reading *reading,
                                        const struct timeline_track *track,
                                        struct timeline_item call)
{
    const struct live_control *control = &reading->live.control;
    uint64_t reset_at = add_saturating(control->reset_at, control->stopped_ticks);
    call.start = reset_at < recording_end(reading) ? reset_at : recording_end(reading);
    call.order = call.depth;
    call.head = timeline_head(TIMELINE_OPEN, track->waited_ticks) | (call.head & TIMELINE_TRACE);
    return call;
}

static void read_stack(struct reading *reading, struct timeline_reading *timeline,
                       const struct timeline_track *track)
{
    uint64_t item_size = timeline->file.item_size;
    if (!track->stacked || !is_there(reading, track->stack, track->stacked * item_size))
        return;
    const char *bytes = reading_bytes(reading, track->stack, track->stacked * item_size);
    bool stale = track->resets != reading->live.control.resets;
    bool are_over = false;
    uint64_t end = track_end(reading, track, &are_over);
    if (stale && end < recording_end(reading))
        return;
    bool wanted = timeline->file.every_call;
    uint32_t traced = 0;
    for (uint32_t i = 0; bytes && i < track->stacked; i++) {
        struct timeline_item item;
        copy_padded(&item, sizeof item, bytes + i * item_size, item_size);
        bool is_call = timeline_kind(&item) == TIMELINE_OPEN;
        if (item.head & TIMELINE_TRACE) {
            wanted = true;
            traced = timeline->file.slowest ? ENTRY_CAPTURED : 0;
        }
        if (!wanted || (stale && !is_call) || timeline_kind(&item) == TIMELINE_NONE)
            continue;
        if (is_call)
            item = timeline_ended(stale ? since_reset(reading, track, item) : item, end,
                                  track->waited_ticks);
        *ARRAY_ADD(timeline->entries) =
            (struct entry){item, NO_NODE, ENTRY_OPEN | (are_over ? ENTRY_OVER : 0) | traced};
    }
}

static void read_tracks(struct reading *reading, struct timeline_reading *timeline)
{
    struct timeline_track track;
    uint32_t size = timeline->file.track_size;
    for (uint64_t link = timeline->file.tracks;
         is_there(reading, link, size) && read_sized(reading, link, size, &track, sizeof track);
         link = track.next) {
        if (timeline_track_at(timeline, link)) {
            reading_damaged(reading, "the timeline's tracks form a cycle");
            return;
        }
        index_add(&timeline->track_index, hash_mix(0, link), timeline->tracks.count);
        *ARRAY_ADD(timeline->tracks) = (struct read_track){link, track};
        read_stack(reading, timeline, &track);
    }
}

static void read_chunk_items(struct reading *reading, struct timeline_reading *timeline,
                             uint64_t link, const struct timeline_chunk *head)
{
    uint64_t item_size = timeline->file.item_size;
    const char *bytes =
        reading_bytes(reading, link + timeline->file.chunk_head_size, head->count * item_size);
    for (uint32_t i = 0; bytes && i < head->count; i++) {
        struct entry entry = {.parent = NO_NODE, .flags = head->holds_trace ? ENTRY_CAPTURED : 0};
        copy_padded(&entry.item, sizeof entry.item, bytes + i * item_size, item_size);
        if (timeline_kind(&entry.item) != TIMELINE_NONE && entry.item.start <= reading->end_ticks)
            *ARRAY_ADD(timeline->entries) = entry;
    }
}

/* The list is oldest first, so that a copy of a growing file loses only the newest chunks. */
static void read_chunks(struct reading *reading, struct timeline_reading *timeline)
{
    struct timeline_chunk head;
    uint32_t size = timeline->file.chunk_head_size;
    for (uint64_t link = timeline->file.chunks;
         is_there(reading, link, size) &&
         read_sized(reading, link, size, &head, offsetof(struct timeline_chunk, items));
         link = head.next) {
        if (head.resets == reading->live.control.resets &&
            is_there(reading, link + size, (uint64_t)head.count * timeline->file.item_size))
            read_chunk_items(reading, timeline, link, &head);
    }
}

/* Stacks go first: a call that ends meanwhile is then found twice, and not lost. */
bool timeline_gather(struct reading *reading, struct timeline_reading *timeline)
{
    if (!read_head(reading, &timeline->file))
        return false;
    read_tracks(reading, timeline);
    read_chunks(reading, timeline);
    return !reading->failed;
}

struct track_search {
    const struct read_track *tracks;
    uint64_t link;
};

static bool is_track(const void *context, uint32_t item)
{
    const struct track_search *search = context;
    return search->tracks[item].link == search->link;
}

const struct timeline_track *timeline_track_at(const struct timeline_reading *timeline,
                                               uint64_t link)
{
    struct track_search search = {timeline->tracks.items, link};
    uint32_t found = index_find(&timeline->track_index, hash_mix(0, link), is_track, &search);
    return found == INDEX_NONE ? NULL : &timeline->tracks.items[found].record;
}
