/* OpenTelemetry traces as JSON Lines. Each line is one request for a collector's /v1/traces. */
#include "base/text.h"
#include "config.h"
#include "report/output/export/arguments.h"
#include "report/output/export/content.h"
#include "report/output/export/run_facts.h"
#include "report/output/export/timeline.h"

#include <math.h>
#include <stdlib.h>

enum {
    SPANS_PER_LINE = 2000 /* Keeps a line far below the size that collectors accept. */
};

struct open_span {
    uint32_t trace;      /* The index of its trace's outermost call. */
    uint32_t first_mark; /* Where its own start in writer.marks. */
    uint64_t start_ns;
};

struct writer {
    struct json json;
    const struct profile *profile;
    struct arguments arguments;
    const struct track *track;
    uint64_t seed; /* Of the track's ids: an export gives the same ids each time. */
    uint32_t spans_in_line;
    ARRAY(struct open_span) open;
    ARRAY(uint32_t) marks; /* The instants, gauges and flows of the open calls. */
};

static void put_hex(FILE *out, uint64_t value)
{
    char digits[16];
    for (size_t i = sizeof digits; i-- > 0; value >>= 4)
        digits[i] = "0123456789abcdef"[value & 15];
    fwrite_unlocked(digits, 1, sizeof digits, out);
}

/* Unique within the track, and never 0. */
static uint64_t span_id(const struct writer *writer, uint32_t call)
{
    return (writer->seed << 32) + call + 1;
}

static void open_attribute(struct json *json, const char *key)
{
    json_open_object(json, NULL);
    json_string(json, "key", key);
    json_open_object(json, "value");
}

static void close_attribute(struct json *json)
{
    json_close_object(json);
    json_close_object(json);
}

/* 64-bit integers are strings in this format. */
static void write_quoted_number(struct json *json, const char *key, uint64_t value)
{
    json_key(json, key);
    putc_unlocked('"', json->out);
    put_unsigned(json->out, value);
    putc_unlocked('"', json->out);
}

static void write_text_attribute(struct json *json, const char *key, const char *text)
{
    open_attribute(json, key);
    json_string(json, "stringValue", text);
    close_attribute(json);
}

static void write_number_attribute(struct json *json, const char *key, uint64_t value)
{
    open_attribute(json, key);
    write_quoted_number(json, "intValue", value > INT64_MAX ? INT64_MAX : value);
    close_attribute(json);
}

static void write_datum_attribute(struct writer *writer, const char *key, struct datum value)
{
    bool is_integer =
        value.type == DATUM_SIGNED || (value.type == DATUM_UNSIGNED && value.bits <= INT64_MAX);
    char *text = datum_exact_text(writer->profile, value);
    open_attribute(&writer->json, key);
    if (value.type == DATUM_DOUBLE && isfinite(datum_as_double(value)))
        json_datum(&writer->json, "doubleValue", writer->profile, value);
    else
        json_string(&writer->json, is_integer ? "intValue" : "stringValue", text);
    close_attribute(&writer->json);
    free(text);
}

/* Keys must be unique, so a record may not take one of a span's own. */
static void write_arguments(struct writer *writer)
{
    ARRAY_EACH(argument, writer->arguments.list) {
        const char *key = profile_text(writer->profile, argument->key);
        bool is_taken = !*key || !strcmp(key, "thread.id") || !strcmp(key, "treeprof.cpu_ns");
        char *renamed = is_taken ? format_text("record.%s", key) : NULL;
        write_datum_attribute(writer, renamed ? renamed : key, argument->value);
        free(renamed);
    }
}

static void write_resource(struct writer *writer)
{
    struct json *json = &writer->json;
    const struct process *process = writer->track->process;
    const char *program = process->command.count
                              ? path_base(profile_text(writer->profile, process->command.items[0]))
                              : "";
    json_open_object(json, "resource");
    json_open_array(json, "attributes");
    write_text_attribute(json, "service.name", *program ? program : "unknown_service");
    write_text_attribute(json, "host.name", profile_text(writer->profile, process->host));
    write_number_attribute(json, "process.pid", process->pid);
    run_facts facts = run_facts_of(writer->profile, process);
    ARRAY_EACH(fact, facts) {
        char *key = format_text("treeprof.%s", fact->key);
        write_text_attribute(json, key, fact->value);
        free(key);
    }
    run_facts_free(&facts);
    json_close_array(json);
    json_close_object(json);
}

static void open_line(struct writer *writer)
{
    struct json *json = &writer->json;
    json->after_value = false;
    json_open_object(json, NULL);
    json_open_array(json, "resourceSpans");
    json_open_object(json, NULL);
    write_resource(writer);
    json_open_array(json, "scopeSpans");
    json_open_object(json, NULL);
    json_open_object(json, "scope");
    json_string(json, "name", "treeprof");
    json_string(json, "version", TREEPROF_RELEASE);
    json_close_object(json);
    json_open_array(json, "spans");
}

static void close_line(struct writer *writer)
{
    if (writer->spans_in_line)
        put(writer->json.out, "]}]}]}\n");
    writer->spans_in_line = 0;
}

static void write_mark(struct writer *writer, uint32_t index)
{
    struct json *json = &writer->json;
    const struct event *event = &writer->track->thread->events.items[index];
    arguments_read(&writer->arguments, index);
    json_open_object(json, NULL);
    write_quoted_number(json, "timeUnixNano", event->start_ns + writer->track->to_unix_ns);
    json_string(json, "name", writer->arguments.name);
    json_open_array(json, "attributes");
    write_arguments(writer);
    if (event->kind != EVENT_INSTANT)
        write_datum_attribute(writer, event->kind == EVENT_FLOW ? "id" : "value",
                              event_value(event));
    if (event->unit)
        write_text_attribute(json, "unit", profile_text(writer->profile, event->unit));
    json_close_array(json);
    json_close_object(json);
}

/* Spelled out rather than built member by member: a million spans must take under two seconds. */
static void write_span_head(struct writer *writer, const struct timeline_step *step,
                            const struct open_span *span)
{
    FILE *out = writer->json.out;
    json_key(&writer->json, NULL);
    put(out, "{\"traceId\":\"");
    put_hex(out, writer->seed);
    put_hex(out, hash_mix(writer->seed, span->trace) << 32 | (span->trace + 1));
    put(out, "\",\"spanId\":\"");
    put_hex(out, span_id(writer, step->index));
    if (span->trace != step->index) {
        put(out, "\",\"parentSpanId\":\"");
        put_hex(out, span_id(writer, step->event->parent));
    }
    put(out, "\",\"name\":\"");
    put_escaped(out, SYNTAX_JSON, writer->arguments.name);
    put(out, "\",\"kind\":1,\"startTimeUnixNano\":\"");
    put_unsigned(out, span->start_ns + writer->track->to_unix_ns);
    put(out, "\",\"endTimeUnixNano\":\"");
    put_unsigned(out, step->at_ns + writer->track->to_unix_ns);
    put(out, "\",\"attributes\":[{\"key\":\"thread.id\",\"value\":{\"intValue\":\"");
    put_unsigned(out, writer->track->tid);
    put(out, "\"}},{\"key\":\"treeprof.cpu_ns\",\"value\":{\"intValue\":\"");
    put_unsigned(out, step->event->cpu_ns);
    put(out, "\"}}");
}

/* A span is written when it closes, since only then are its marks known. */
static void close_span(struct writer *writer, const struct timeline_step *step)
{
    if (!writer->open.count)
        return;
    struct open_span span = writer->open.items[--writer->open.count];
    if (!writer->spans_in_line++)
        open_line(writer);
    arguments_read(&writer->arguments, step->index);
    write_span_head(writer, step, &span);
    write_arguments(writer);
    json_close_array(&writer->json);
    if (writer->marks.count > span.first_mark) {
        json_open_array(&writer->json, "events");
        for (uint32_t i = span.first_mark; i < writer->marks.count; i++)
            write_mark(writer, writer->marks.items[i]);
        json_close_array(&writer->json);
        writer->marks.count = span.first_mark;
    }
    json_close_object(&writer->json);
    if (writer->spans_in_line == SPANS_PER_LINE)
        close_line(writer);
}

static void open_span(struct writer *writer, const struct timeline_step *step)
{
    bool starts_trace = !writer->open.count || step->event->flags & EVENT_TRACE;
    uint32_t trace = starts_trace ? step->index : writer->open.items[writer->open.count - 1].trace;
    *ARRAY_ADD(writer->open) = (struct open_span){trace, writer->marks.count, step->at_ns};
}

static void write_track(struct writer *writer, const struct track *track)
{
    const char *run = profile_text(writer->profile, track->process->run);
    writer->track = track;
    writer->seed = hash_mix(hash_mix(hash_bytes(run, strlen(run)), track->process->started_unix_ns),
                            (uint64_t)track->pid << 32 | track->tid);
    arguments_select(&writer->arguments, track->thread);
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next(&walk, &step);) {
        if (step.kind == STEP_OPEN)
            open_span(writer, &step);
        else if (step.kind == STEP_CLOSE)
            close_span(writer, &step);
        else if (step.depth && step.event->kind != EVENT_RECORD)
            *ARRAY_ADD(writer->marks) = step.index;
    }
    close_line(writer);
}

void export_otlp(FILE *out, const struct export_request *request)
{
    struct writer writer = {.json.out = out, .profile = request->profile};
    struct timeline timeline = timeline_build(request->profile);
    arguments_open(&writer.arguments, request->profile);
    ARRAY_EACH(track, timeline.tracks)
        write_track(&writer, track);
    free(writer.open.items);
    free(writer.marks.items);
    arguments_close(&writer.arguments);
    timeline_free(&timeline);
}
