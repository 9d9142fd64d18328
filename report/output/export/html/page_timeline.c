/* The timeline's calls, events, gauges and arrows, and its traces. */
#include "report/output/export/flows.h"
#include "report/output/export/html/page_profile.h"
#include "report/output/text/traces.h"

#include <stdlib.h>

enum {
    MOST_TRACES = 1000
};

struct track_notes {
    uint32_t place;        /* In the page's tracks, plus one; 0 until it is needed. */
    uint32_t *depths;      /* Of each event. */
    uint32_t *next_record; /* For a call its first record, for a record the next; or 0. */
};

/* An item of `calls`, `instants` and `readings` is a track's index and then an event's. */
struct page_timeline {
    struct page_profile *source;
    struct view *view;
    struct timeline timeline;
    struct track_notes *notes;
    struct page_list *tracks, *gauges;
    struct thread distinct_gauges; /* A root for each gauge that is written. */
    flow_list flows;
    uint32_t *arrow_starts; /* For each arrow, the flow point that it leaves. */
    trace_list traces;
};

static uint64_t item_of(uint32_t track, uint32_t event)
{
    return (uint64_t)track << 32 | event;
}

static const struct track *track_of(const struct page_timeline *chart, uint64_t item)
{
    return &chart->timeline.tracks.items[item >> 32];
}

static const struct event *event_of(const struct page_timeline *chart, uint64_t item)
{
    return &track_of(chart, item)->thread->events.items[(uint32_t)item];
}

static struct track_notes *notes_of(const struct page_timeline *chart, const struct track *track)
{
    return &chart->notes[track - chart->timeline.tracks.items];
}

static uint32_t process_number(const struct page_timeline *chart, const struct track *track)
{
    return (uint32_t)(track->process - chart->source->profile->processes.items);
}

static uint32_t place_of_track(struct page_timeline *chart, const struct track *track)
{
    struct page_profile *source = chart->source;
    struct track_notes *notes = notes_of(chart, track);
    if (notes->place)
        return notes->place - 1;
    struct json *json = &chart->tracks->json;
    char *name = export_thread_name(source->profile, track->process, track->thread);
    json_open_object(json, NULL);
    page_write_title(&source->page, json, "name", name);
    json_unsigned(json, "order", (uint64_t)(notes - chart->notes));
    json_unsigned(json, "process", process_number(chart, track));
    for (uint32_t i = 0; i < source->threads.count; i++)
        if (source->threads.items[i] == track->thread)
            json_unsigned(json, "view", i);
    json_close_object(json);
    free(name);
    notes->place = page_list_keep(&source->page.lists, chart->tracks) + 1;
    return notes->place - 1;
}

static void write_call_extras(struct page_timeline *chart, struct json *json, uint64_t item)
{
    const struct track *track = track_of(chart, item);
    const uint32_t *next = notes_of(chart, track)->next_record;
    bool is_unfinished = event_of(chart, item)->flags & EVENT_UNFINISHED;
    if (!next[(uint32_t)item] && !is_unfinished)
        return;
    json_open_object(json, NULL);
    if (is_unfinished)
        json_bool(json, "unfinished", true);
    uint32_t more = 0;
    long start = ftell(json->out);
    json_open_array(json, "records");
    for (uint32_t i = next[(uint32_t)item]; i; i = next[i]) {
        const struct event *record = &track->thread->events.items[i];
        more += !page_write_record(&chart->source->names, json, start, record->name,
                                   event_value(record));
    }
    json_close_array(json);
    if (more)
        json_unsigned(json, "moreRecords", more);
    json_close_object(json);
}

static void write_call(struct json *json, void *context, uint64_t item)
{
    struct page_timeline *chart = context;
    const struct track *track = track_of(chart, item);
    const struct event *call = event_of(chart, item);
    json_open_array(json, NULL);
    json_unsigned(json, NULL, place_of_track(chart, track));
    json_unsigned(json, NULL,
                  page_node_label(chart->source, &track->thread->nodes.items[call->node]));
    json_unsigned(json, NULL, notes_of(chart, track)->depths[(uint32_t)item]);
    json_unsigned(json, NULL, track_time(track, call->start_ns));
    json_unsigned(json, NULL, call->wall_ns);
    json_unsigned(json, NULL, call->cpu_ns);
    write_call_extras(chart, json, item);
    json_close_array(json);
}

static void write_value(struct page_timeline *chart, struct json *json, const struct event *event)
{
    char *value = datum_exact_text(chart->source->profile, event_value(event));
    page_write_text(&chart->source->page, json, NULL, value);
    free(value);
}

static void write_instant(struct json *json, void *context, uint64_t item)
{
    struct page_timeline *chart = context;
    const struct event *event = event_of(chart, item);
    json_open_array(json, NULL);
    json_unsigned(json, NULL, place_of_track(chart, track_of(chart, item)));
    json_unsigned(json, NULL, track_time(track_of(chart, item), event->start_ns));
    page_write_text(&chart->source->page, json, NULL,
                    profile_text(chart->source->profile, event->name));
    write_value(chart, json, event);
    json_close_array(json);
}

/* Numbers gauges from 0. One belongs to its process, whichever thread sets it. */
static uint32_t gauge_in(struct thread *distinct, const struct page_timeline *chart, uint64_t item)
{
    const struct event *event = event_of(chart, item);
    uint64_t owner = item_of(process_number(chart, track_of(chart, item)), event->unit);
    return thread_child(distinct, NO_NODE, event->name, (struct datum){owner, DATUM_UNSIGNED});
}

static uint32_t place_of_gauge(struct page_timeline *chart, uint64_t item)
{
    struct page_profile *source = chart->source;
    uint32_t place = gauge_in(&chart->distinct_gauges, chart, item);
    if (place < chart->gauges->kept)
        return place;
    struct json *json = &chart->gauges->json;
    const struct event *event = event_of(chart, item);
    json_open_object(json, NULL);
    page_write_text(&source->page, json, "name", profile_text(source->profile, event->name));
    page_write_title(&source->page, json, "unit", profile_text(source->profile, event->unit));
    json_unsigned(json, "process", process_number(chart, track_of(chart, item)));
    json_close_object(json);
    return page_list_keep(&source->page.lists, chart->gauges);
}

static void write_reading(struct json *json, void *context, uint64_t item)
{
    struct page_timeline *chart = context;
    json_open_array(json, NULL);
    json_unsigned(json, NULL, place_of_gauge(chart, item));
    json_unsigned(json, NULL, track_time(track_of(chart, item), event_of(chart, item)->start_ns));
    write_value(chart, json, event_of(chart, item));
    json_close_array(json);
}

static void write_flow_point(struct page_timeline *chart, struct json *json,
                             const struct flow_point *point)
{
    json_unsigned(json, NULL, place_of_track(chart, point->track));
    json_unsigned(json, NULL, notes_of(chart, point->track)->depths[point->owner]);
    json_unsigned(json, NULL, track_time(point->track, point->event->start_ns));
}

/* The item is the flow point at which it arrives. */
static void write_arrow(struct json *json, void *context, uint64_t item)
{
    struct page_timeline *chart = context;
    const struct flow_point *end = &chart->flows.items[item];
    json_open_array(json, NULL);
    write_flow_point(chart, json, &chart->flows.items[chart->arrow_starts[end->arrives]]);
    write_flow_point(chart, json, end);
    json_close_array(json);
}

static void write_trace(struct json *json, void *context, uint64_t item)
{
    struct page_timeline *chart = context;
    const struct trace *trace = &chart->traces.items[item];
    uint32_t track = 0;
    while (chart->timeline.tracks.items[track].thread != trace->thread)
        track++;
    json_open_object(json, NULL);
    json_key(json, "call");
    json->after_value = false;
    write_call(json, chart, item_of(track, trace_root_index(trace)));
    page_write_link(chart->source, json,
                    (struct table_link){LINK_PATH, trace->root->node, trace->thread});
    struct page_capture capture;
    page_capture_begin(&capture, chart->source, chart->view, json, "blocks");
    view_one_trace(chart->view, &chart->traces, (uint32_t)item + 1);
    page_capture_end(&capture, chart->view);
    json_close_object(json);
}

static struct track_notes note_track(const struct thread *thread)
{
    const struct event *events = thread->events.items;
    struct track_notes notes = {.depths = allocate(thread->events.count, sizeof(uint32_t)),
                                .next_record = allocate(thread->events.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < thread->events.count; i++)
        notes.depths[i] = events[i].parent < i ? notes.depths[events[i].parent] + 1 : 0;
    for (uint32_t i = thread->events.count; i-- > 0;) {
        if (events[i].kind == EVENT_RECORD && events[i].parent < i) {
            notes.next_record[i] = notes.next_record[events[i].parent];
            notes.next_record[events[i].parent] = i;
        }
    }
    return notes;
}

/* If only some of a series fit, they are evenly spread: every second, or fourth, and so on. */
static double spread_weight(uint64_t ordinal, uint64_t count)
{
    return ordinal ? page_share(ordinal & -ordinal, count) : 1;
}

static double number_of(const struct event *event)
{
    if (event->value_type == DATUM_DOUBLE)
        return datum_as_double(event_value(event));
    return event->value_type == DATUM_SIGNED ? (double)(int64_t)event->value_bits
                                             : (double)event->value_bits;
}

struct series {
    uint64_t count, offered;
    const struct event *highest;
};

struct survey {
    uint64_t calls_ns; /* Of the outermost. */
    struct series instants;
    struct thread distinct_gauges;
    ARRAY(struct series) gauges;
};

static struct series *gauge_series(struct survey *survey, const struct page_timeline *chart,
                                   uint64_t item)
{
    uint32_t gauge = gauge_in(&survey->distinct_gauges, chart, item);
    return gauge < survey->gauges.count ? &survey->gauges.items[gauge] : ARRAY_ADD(survey->gauges);
}

static void survey_event(struct survey *survey, const struct page_timeline *chart, uint64_t item)
{
    const struct event *event = event_of(chart, item);
    if (event->kind == EVENT_CALL && event->parent == NO_NODE)
        survey->calls_ns = add_saturating(survey->calls_ns, event->wall_ns);
    survey->instants.count += event->kind == EVENT_INSTANT;
    if (event->kind == EVENT_GAUGE) {
        struct series *series = gauge_series(survey, chart, item);
        if (!series->count++ || number_of(event) > number_of(series->highest))
            series->highest = event;
    }
}

static void offer_events(struct page_timeline *chart, struct survey *survey)
{
    struct page *page = &chart->source->page;
    struct page_list *calls = page_add_list(page, "calls", write_call, chart);
    struct page_list *instants = page_add_list(page, "instants", write_instant, chart);
    struct page_list *readings = page_add_list(page, "readings", write_reading, chart);
    for (uint32_t track = 0; track < chart->timeline.tracks.count; track++) {
        for (uint32_t i = 0; i < chart->timeline.tracks.items[track].thread->events.count; i++) {
            uint64_t item = item_of(track, i);
            const struct event *event = event_of(chart, item);
            if (event->kind == EVENT_CALL) {
                page_offer(&page->lists, calls, item, page_share(event->wall_ns, survey->calls_ns));
            } else if (event->kind == EVENT_INSTANT) {
                page_offer(&page->lists, instants, item,
                           spread_weight(survey->instants.offered++, survey->instants.count));
            } else if (event->kind == EVENT_GAUGE) {
                struct series *series = gauge_series(survey, chart, item);
                double weight = spread_weight(series->offered++, series->count);
                bool is_telling = event == series->highest || series->offered == series->count;
                page_offer(&page->lists, readings, item,
                           (is_telling ? 1 : weight) / survey->gauges.count);
            }
        }
    }
}

static void add_events(struct page_timeline *chart)
{
    struct survey survey = {0};
    for (uint32_t track = 0; track < chart->timeline.tracks.count; track++) {
        const struct thread *thread = chart->timeline.tracks.items[track].thread;
        chart->notes[track] = note_track(thread);
        for (uint32_t i = 0; i < thread->events.count; i++)
            survey_event(&survey, chart, item_of(track, i));
    }
    offer_events(chart, &survey);
    thread_free(&survey.distinct_gauges);
    free(survey.gauges.items);
}

static void add_arrows(struct page_timeline *chart)
{
    struct page *page = &chart->source->page;
    struct page_list *arrows = page_add_list(page, "arrows", write_arrow, chart);
    chart->flows = flows_build(&chart->timeline);
    chart->arrow_starts = allocate(chart->flows.count, sizeof *chart->arrow_starts);
    for (uint32_t i = 0; i < chart->flows.count; i++) {
        const struct flow_point *point = &chart->flows.items[i];
        chart->arrow_starts[point->leaves] = i;
        if (point->arrives)
            page_offer(&page->lists, arrows, i,
                       spread_weight(arrows->left_out, chart->flows.count));
    }
}

/* Their weights fall with their rank, so the list holds the slowest in order. */
static void add_traces(struct page_timeline *chart)
{
    struct page *page = &chart->source->page;
    chart->traces = traces_of(chart->source->profile);
    uint32_t count = chart->traces.count < MOST_TRACES ? chart->traces.count : MOST_TRACES;
    struct page_list *list = page_add_list(page, "traces", write_trace, chart);
    list->left_out = chart->traces.count - count;
    for (uint32_t i = 0; i < count; i++)
        page_offer(&page->lists, list, i, 1 / ((double)i + 1));
    struct page_capture capture;
    page_capture_begin(&capture, chart->source, chart->view, &page->json, "traceList");
    if (count)
        view_trace_list(chart->view, &chart->traces, count);
    page_capture_end(&capture, chart->view);
}

struct page_timeline *page_add_timeline(struct page_profile *source, struct view *view)
{
    struct page_timeline *chart = allocate(1, sizeof *chart);
    *chart = (struct page_timeline){source, view, .timeline = timeline_build(source->profile)};
    chart->notes = allocate(chart->timeline.tracks.count, sizeof *chart->notes);
    struct json *json = &source->page.json;
    json_open_object(json, "timeline");
    json_unsigned(json, "start", chart->timeline.first_ns);
    json_unsigned(json, "end", chart->timeline.last_ns);
    chart->tracks = page_add_list(&source->page, "tracks", NULL, NULL);
    chart->gauges = page_add_list(&source->page, "gauges", NULL, NULL);
    add_events(chart);
    add_arrows(chart);
    add_traces(chart);
    json_close_object(json);
    return chart;
}

void page_timeline_free(struct page_timeline *chart)
{
    for (uint32_t i = 0; i < chart->timeline.tracks.count; i++) {
        free(chart->notes[i].depths);
        free(chart->notes[i].next_record);
    }
    free(chart->notes);
    free(chart->flows.items);
    free(chart->arrow_starts);
    free(chart->traces.items);
    thread_free(&chart->distinct_gauges);
    timeline_free(&chart->timeline);
    free(chart);
}
