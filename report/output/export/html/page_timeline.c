/* The flame chart's data: the longest calls, so that the outline of the whole run stays. */
#include "report/output/export/arguments.h"
#include "report/output/export/html/page_data.h"
#include "report/output/export/timeline.h"

#include <stdlib.h>

enum {
    MOST_ARGUMENTS = 16
};

/* For the events of all tracks, one track after another. */
static uint32_t *choose_calls(const struct timeline *timeline, uint32_t limit, uint32_t *calls)
{
    ARRAY(double) weights = {0};
    ARRAY_EACH(track, timeline->tracks) {
        ARRAY_EACH(event, track->thread->events) {
            bool is_call = event->kind == EVENT_CALL;
            *ARRAY_ADD(weights) = is_call ? (double)event->wall_ns + 1 : 0;
            *calls += is_call;
        }
    }
    uint32_t *numbers = keep_heaviest(weights.items, weights.count, limit);
    free(weights.items);
    return numbers;
}

static void write_call(struct page *page, const struct track *track,
                       const struct timeline_step *step, struct arguments *arguments)
{
    struct json *json = &page->json;
    json_open_object(json, NULL);
    json_unsigned(json, "label",
                  labels_number(&page->labels, &track->thread->nodes.items[step->event->node]));
    json_unsigned(json, "depth", step->depth);
    json_unsigned(json, "start", track_time(track, step->at_ns));
    json_unsigned(json, "wall", step->event->wall_ns);
    json_unsigned(json, "cpu", step->event->cpu_ns);
    arguments_read(arguments, step->index);
    if (arguments->list.count) {
        json_open_array(json, "records");
        for (uint32_t i = 0; i < arguments->list.count && i < MOST_ARGUMENTS; i++)
            page_write_pair(page, profile_text(page->profile, arguments->list.items[i].key),
                            arguments->list.items[i].value);
        json_close_array(json);
    }
    json_close_object(json);
}

/* Returns how many calls it wrote. A track with none is left out. */
static uint32_t write_track(struct page *page, const struct track *track, const uint32_t *numbers,
                            struct arguments *arguments)
{
    uint32_t written = 0;
    arguments_select(arguments, track->thread);
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next_edge(&walk, &step);) {
        if (step.kind != STEP_OPEN || numbers[step.index] == NO_NODE)
            continue;
        if (!written++) {
            char *name = export_thread_name(page->profile, track->process, track->thread);
            json_open_object(&page->json, NULL);
            page_write_text(page, "name", name);
            json_open_array(&page->json, "calls");
            free(name);
        }
        write_call(page, track, &step, arguments);
    }
    if (written) {
        json_close_array(&page->json);
        json_close_object(&page->json);
    }
    return written;
}

void page_write_timeline(struct page *page, uint32_t limit)
{
    struct timeline timeline = timeline_build(page->profile);
    struct arguments arguments;
    arguments_open(&arguments, page->profile);
    uint32_t hidden = 0, first_event = 0, *numbers = choose_calls(&timeline, limit, &hidden);
    json_open_object(&page->json, "timeline");
    json_unsigned(&page->json, "start", timeline.first_ns);
    json_unsigned(&page->json, "end", timeline.last_ns);
    json_open_array(&page->json, "tracks");
    ARRAY_EACH(track, timeline.tracks) {
        hidden -= write_track(page, track, numbers + first_event, &arguments);
        first_event += track->thread->events.count;
    }
    json_close_array(&page->json);
    json_unsigned(&page->json, "hiddenCalls", hidden);
    json_close_object(&page->json);
    free(numbers);
    arguments_close(&arguments);
    timeline_free(&timeline);
}
