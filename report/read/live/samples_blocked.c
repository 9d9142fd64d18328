/* The stacks in which a thread was seen blocked, which the file keeps beside its tree. */
#include "format/sampling.h"
#include "report/read/live/samples.h"

#include <stdlib.h>

struct blocked_frame {
    uint64_t link;
    struct live_blocked record;
    uint32_t node;
};

struct blocked_frames {
    ARRAY(struct blocked_frame) all; /* Newest first, so callers come last. */
    struct index placed;
    uint64_t wanted_link;
};

static bool has_wanted_link(const void *context, uint32_t item)
{
    const struct blocked_frames *frames = context;
    return frames->all.items[item].link == frames->wanted_link;
}

/* False if the frame's parent is not in the tree: the program made it during this read. */
static bool find_parent(struct reading *reading, struct blocked_frames *frames,
                        const struct live_blocked *record, uint32_t *parent)
{
    if (!record->caller) {
        const struct placed_node *below = reading_placed(reading, record->below);
        *parent = below ? below->node : NO_NODE;
        return below;
    }
    frames->wanted_link = record->caller;
    uint32_t item =
        index_find(&frames->placed, hash_mix(0, record->caller), has_wanted_link, frames);
    *parent = item == INDEX_NONE ? NO_NODE : frames->all.items[item].node;
    return item != INDEX_NONE;
}

static uint32_t place(struct reading *reading, uint32_t parent, const struct live_blocked *record)
{
    struct sample_site site = {.measured = NO_NODE};
    if (live_key_kind(record->key) == LIVE_NODE_MARKER) {
        site.node = thread_child(reading->thread, parent,
                                 reading_marker(reading, LIVE_MARKER_TRUNCATED), (struct datum){0});
    } else {
        struct sampled_frame frame = {record->module, live_key_address(record->key), record->tag,
                                      !record->caller};
        samples_place_frame(reading, parent, &frame, &site);
    }
    if (record->samples && record->resets == reading->live.control.resets) {
        site.samples = record->samples;
        site.wall_ns = site.wait_ns = reading_ns(reading, record->ticks);
        *ARRAY_ADD(samples_of(reading)->sites) = site;
    }
    return site.node;
}

void samples_read_blocked(struct reading *reading)
{
    struct blocked_frames frames = {0};
    struct live_blocked record;
    for (uint64_t link = reading->tree.sampling;
         link && reading_sized_record(reading, link, sizeof record, &record, sizeof record);
         link = record.next)
        *ARRAY_ADD(frames.all) = (struct blocked_frame){.link = link, .record = record};
    for (uint32_t i = frames.all.count; i-- > 0 && !reading->failed;) {
        struct blocked_frame *frame = &frames.all.items[i];
        uint32_t parent;
        if (!find_parent(reading, &frames, &frame->record, &parent))
            continue;
        frame->node = place(reading, parent, &frame->record);
        index_add(&frames.placed, hash_mix(0, frame->link), i);
    }
    free(frames.all.items);
    index_free(&frames.placed);
}
