/* Chrome's trace event JSON. */
#include "report/output/export/arguments.h"
#include "report/output/export/content.h"
#include "report/output/export/flows.h"
#include "report/output/export/run_facts.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    struct json json;
    const struct profile *profile;
    const struct track *track;
    struct arguments arguments;
    struct cpu_clock clock;
};

static void write_microseconds(struct json *json, const char *key, uint64_t ns)
{
    json_unsigned(json, key, ns / 1000);
    char fraction[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10),
                       (char)('0' + ns % 10), 0};
    put(json->out, fraction);
}

static void open_event(struct writer *writer, const char *phase, const char *name)
{
    json_break_line(&writer->json);
    json_open_object(&writer->json, NULL);
    json_string(&writer->json, "ph", phase);
    json_string(&writer->json, "name", name);
    json_unsigned(&writer->json, "pid", writer->track->pid);
    json_unsigned(&writer->json, "tid", writer->track->tid);
}

static void open_timed_event(struct writer *writer, const char *phase, const char *name,
                             const char *category, uint64_t monotonic_ns)
{
    open_event(writer, phase, name);
    json_string(&writer->json, "cat", category);
    write_microseconds(&writer->json, "ts", track_time(writer->track, monotonic_ns));
}

/* Takes over `name`. */
static void write_name(struct writer *writer, const char *kind, char *name)
{
    open_event(writer, "M", kind);
    json_open_object(&writer->json, "args");
    json_string(&writer->json, "name", name);
    json_close_object(&writer->json);
    json_close_object(&writer->json);
    free(name);
}

static void write_slice(struct writer *writer, const struct timeline_step *step)
{
    struct json *json = &writer->json;
    struct arguments *arguments = &writer->arguments;
    arguments_read(arguments, step->index);
    open_timed_event(writer, step->kind == STEP_OPEN ? "X" : "i", arguments->name,
                     arguments->category, step->at_ns);
    if (step->kind == STEP_OPEN) {
        write_microseconds(json, "dur", step->event->wall_ns);
        write_microseconds(json, "tts", cpu_clock_read(&writer->clock, step));
        write_microseconds(json, "tdur", step->event->cpu_ns);
    } else {
        json_string(json, "s", "t");
    }
    if (arguments->list.count)
        json_arguments(json, "args", arguments);
    json_close_object(json);
}

static void write_gauge(struct writer *writer, const struct timeline_step *step)
{
    const struct event *event = step->event;
    if (!isfinite(datum_as_double(event_value(event))))
        return;
    const char *unit = profile_text(writer->profile, event->unit);
    open_timed_event(writer, "C", profile_text(writer->profile, event->name), "gauge", step->at_ns);
    json_open_object(&writer->json, "args");
    json_datum(&writer->json, *unit ? unit : "value", writer->profile, event_value(event));
    json_close_object(&writer->json);
    json_close_object(&writer->json);
}

static void write_track(struct writer *writer, const struct track *track)
{
    writer->track = track;
    arguments_select(&writer->arguments, track->thread);
    if (track->starts_process)
        write_name(writer, "process_name", track_process_name(writer->profile, track));
    write_name(writer, "thread_name", track_name(writer->profile, track));
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next(&walk, &step);) {
        if (step.kind == STEP_CLOSE)
            cpu_clock_read(&writer->clock, &step);
        else if (step.event->kind == EVENT_GAUGE)
            write_gauge(writer, &step);
        else if (step.event->kind != EVENT_RECORD)
            write_slice(writer, &step);
    }
}

/*
 * Each flow event is also an instant, which its arrows bind to. Without it Perfetto binds them to
 * the slice that began last, even if that has ended.
 */
static void write_arrow_end(struct writer *writer, const struct flow_point *point,
                            const char *phase, uint32_t arrow)
{
    if (!arrow)
        return;
    writer->track = point->track;
    open_timed_event(writer, phase, "flow", "flow", point->event->start_ns);
    json_unsigned(&writer->json, "id", arrow);
    json_string(&writer->json, "bp", "e"); /* Binds to the slice around it, not to the next. */
    json_close_object(&writer->json);
}

static void write_run_facts(struct writer *writer)
{
    json_open_object(&writer->json, "otherData");
    json_open_array(&writer->json, "processes");
    ARRAY_EACH(process, writer->profile->processes) {
        run_facts facts = run_facts_of(writer->profile, process);
        json_open_object(&writer->json, NULL);
        ARRAY_EACH(fact, facts)
            json_string(&writer->json, fact->key, fact->value);
        json_close_object(&writer->json);
        run_facts_free(&facts);
    }
    json_close_array(&writer->json);
    json_close_object(&writer->json);
}

void export_chrome(FILE *out, const struct export_request *request)
{
    struct writer writer = {.json.out = out, .profile = request->profile};
    arguments_open(&writer.arguments, request->profile);
    struct timeline timeline = timeline_build(request->profile);
    flow_list flows = flows_build(&timeline);
    json_open_object(&writer.json, NULL);
    json_open_array(&writer.json, "traceEvents");
    ARRAY_EACH(track, timeline.tracks)
        write_track(&writer, track);
    ARRAY_EACH(point, flows)
        write_arrow_end(&writer, point, "s", point->leaves);
    ARRAY_EACH(point, flows)
        write_arrow_end(&writer, point, "f", point->arrives);
    json_close_array(&writer.json);
    json_string(&writer.json, "displayTimeUnit", "ns");
    write_run_facts(&writer);
    json_close_object(&writer.json);
    put(out, "\n");
    free(flows.items);
    free(writer.clock.starts.items);
    timeline_free(&timeline);
    arguments_close(&writer.arguments);
}
