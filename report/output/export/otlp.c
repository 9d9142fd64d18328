/* OpenTelemetry traces as JSON Lines. Each line is one request for a collector's /v1/traces. */
#include "base/text.h"
#include "config.h"
#include "report/output/export/arguments.h"
#include "report/output/export/content.h"
#include "report/output/export/run_facts.h"
#include "report/output/export/timeline.h"

#include <math.h>
#include <stdlib.h>

/*
 * By default a collector's file receiver takes lines of up to 1 MiB. The other limits let any one
 * span fit a line, with the resource before it, even if each byte of a name is escaped to six.
 */
enum {
    LINE_BYTES = 1000000,
    NAME_BYTES = 32 << 10,
    ATTRIBUTES_BYTES = 128 << 10, /* Of one list. */
    FULL_SPAN_BYTES = 256 << 10   /* A span this long takes no more events. */
};

#define LINE_END "]}]}]}\n"

struct open_span {
    uint32_t trace;      /* The index of its trace's outermost call. */
    uint32_t first_mark; /* Where its own start in writer.marks. */
    uint64_t start_ns;
};

struct writer {
    FILE *out;
    struct json json; /* Into `piece`: a span, or the start of a line. */
    char *piece, *line_start;
    size_t piece_length;
    size_t line_length; /* 0 between lines. */
    size_t attributes_length;
    uint32_t dropped_attributes;
    const struct profile *profile;
    struct arguments arguments;
    const struct track *track;
    uint64_t seed; /* Of the track's ids: an export gives the same ids each time. */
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

struct place {
    off_t offset;
    bool after_value;
};

static struct place open_attribute(struct json *json, const char *key)
{
    struct place start = {ftello(json->out), json->after_value};
    json_open_object(json, NULL);
    json_string(json, "key", key);
    json_open_object(json, "value");
    return start;
}

/* Takes the attribute back if its list has no room for it. */
static void close_attribute(struct writer *writer, struct place start)
{
    struct json *json = &writer->json;
    json_close_object(json);
    json_close_object(json);
    size_t length = (size_t)(ftello(json->out) - start.offset);
    if (writer->attributes_length + length <= ATTRIBUTES_BYTES) {
        writer->attributes_length += length;
        return;
    }
    fseeko(json->out, start.offset, SEEK_SET);
    json->after_value = start.after_value;
    writer->dropped_attributes++;
}

static void close_attributes(struct writer *writer)
{
    json_close_array(&writer->json);
    if (writer->dropped_attributes)
        json_unsigned(&writer->json, "droppedAttributesCount", writer->dropped_attributes);
    writer->attributes_length = writer->dropped_attributes = 0;
}

static void write_name(struct json *json, const char *name)
{
    char *cut = strlen(name) > NAME_BYTES ? format_text("%.*s...", NAME_BYTES, name) : NULL;
    json_string(json, "name", cut ? cut : name);
    free(cut);
}

/* Makes `piece` whole. The next is written over it. */
static void end_piece(struct writer *writer)
{
    if (fflush(writer->json.out) != 0)
        memory_exhausted();
    rewind(writer->json.out);
}

/* 64-bit integers are strings in this format. */
static void write_quoted_number(struct json *json, const char *key, uint64_t value)
{
    json_key(json, key);
    putc_unlocked('"', json->out);
    put_unsigned(json->out, value);
    putc_unlocked('"', json->out);
}

static void write_text_attribute(struct writer *writer, const char *key, const char *text)
{
    struct place start = open_attribute(&writer->json, key);
    json_string(&writer->json, "stringValue", text);
    close_attribute(writer, start);
}

static void write_number_attribute(struct writer *writer, const char *key, uint64_t value)
{
    struct place start = open_attribute(&writer->json, key);
    write_quoted_number(&writer->json, "intValue", value > INT64_MAX ? INT64_MAX : value);
    close_attribute(writer, start);
}

static void write_datum_attribute(struct writer *writer, const char *key, struct datum value)
{
    bool is_integer =
        value.type == DATUM_SIGNED || (value.type == DATUM_UNSIGNED && value.bits <= INT64_MAX);
    char *text = datum_exact_text(writer->profile, value);
    struct place start = open_attribute(&writer->json, key);
    if (value.type == DATUM_DOUBLE && isfinite(datum_as_double(value)))
        json_datum(&writer->json, "doubleValue", writer->profile, value);
    else
        json_string(&writer->json, is_integer ? "intValue" : "stringValue", text);
    close_attribute(writer, start);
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
    write_text_attribute(writer, "service.name", *program ? program : "unknown_service");
    write_text_attribute(writer, "host.name", profile_text(writer->profile, process->host));
    write_number_attribute(writer, "process.pid", process->pid);
    run_facts facts = run_facts_of(writer->profile, process);
    ARRAY_EACH(fact, facts) {
        char *key = format_text("treeprof.%s", fact->key);
        write_text_attribute(writer, key, fact->value);
        free(key);
    }
    run_facts_free(&facts);
    close_attributes(writer);
    json_close_object(json);
}

/* All lines of a track start alike. */
static void prepare_line_start(struct writer *writer)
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
    end_piece(writer);
    free(writer->line_start);
    writer->line_start = format_text("%.*s", (int)writer->piece_length, writer->piece);
}

static void close_line(struct writer *writer)
{
    if (writer->line_length)
        put(writer->out, LINE_END);
    writer->line_length = 0;
}

static void move_span_to_line(struct writer *writer)
{
    end_piece(writer);
    if (writer->line_length + writer->piece_length + strlen("," LINE_END) > LINE_BYTES)
        close_line(writer);
    const char *before = writer->line_length ? "," : writer->line_start;
    put(writer->out, before);
    fwrite_unlocked(writer->piece, 1, writer->piece_length, writer->out);
    writer->line_length += strlen(before) + writer->piece_length;
}

static void write_mark(struct writer *writer, uint32_t index)
{
    struct json *json = &writer->json;
    const struct event *event = &writer->track->thread->events.items[index];
    arguments_read(&writer->arguments, index);
    json_open_object(json, NULL);
    write_quoted_number(json, "timeUnixNano", event->start_ns + writer->track->to_unix_ns);
    write_name(json, writer->arguments.name);
    json_open_array(json, "attributes");
    write_arguments(writer);
    if (event->kind != EVENT_INSTANT)
        write_datum_attribute(writer, event->kind == EVENT_FLOW ? "id" : "value",
                              event_value(event));
    if (event->unit)
        write_text_attribute(writer, "unit", profile_text(writer->profile, event->unit));
    close_attributes(writer);
    json_close_object(json);
}

struct span_head {
    uint32_t trace, id, parent; /* Indexes of events. */
    const char *name;
    uint64_t start_ns, end_ns;
};

/* Spelled out rather than built member by member: a million spans must take under two seconds. */
static void write_span_head(struct writer *writer, const struct span_head *head)
{
    FILE *out = writer->json.out;
    put(out, "{\"traceId\":\"");
    put_hex(out, writer->seed);
    put_hex(out, hash_mix(writer->seed, head->trace) << 32 | (head->trace + 1));
    put(out, "\",\"spanId\":\"");
    put_hex(out, span_id(writer, head->id));
    if (head->trace != head->id) {
        put(out, "\",\"parentSpanId\":\"");
        put_hex(out, span_id(writer, head->parent));
    }
    put(out, "\"");
    writer->json.after_value = true;
    write_name(&writer->json, head->name);
    put(out, ",\"kind\":1,\"startTimeUnixNano\":\"");
    put_unsigned(out, head->start_ns + writer->track->to_unix_ns);
    put(out, "\",\"endTimeUnixNano\":\"");
    put_unsigned(out, head->end_ns + writer->track->to_unix_ns);
    put(out, "\",\"attributes\":[{\"key\":\"thread.id\",\"value\":{\"intValue\":\"");
    put_unsigned(out, writer->track->tid);
    put(out, "\"}}");
}

/* Adds as many marks from `next` on as fit, and returns the first that did not. */
static uint32_t finish_span(struct writer *writer, uint32_t next)
{
    close_attributes(writer);
    if (next < writer->marks.count) {
        json_open_array(&writer->json, "events");
        while (next < writer->marks.count && ftello(writer->json.out) < FULL_SPAN_BYTES)
            write_mark(writer, writer->marks.items[next++]);
        json_close_array(&writer->json);
    }
    json_close_object(&writer->json);
    move_span_to_line(writer);
    return next;
}

/* A span is written when it closes, since only then are its marks known. */
static void close_span(struct writer *writer, const struct timeline_step *step)
{
    if (!writer->open.count)
        return;
    struct open_span span = writer->open.items[--writer->open.count];
    arguments_read(&writer->arguments, step->index);
    write_span_head(writer,
                    &(struct span_head){span.trace, step->index, step->event->parent,
                                        writer->arguments.name, span.start_ns, step->at_ns});
    put(writer->json.out, ",{\"key\":\"treeprof.cpu_ns\",\"value\":{\"intValue\":\"");
    put_unsigned(writer->json.out, step->event->cpu_ns);
    put(writer->json.out, "\"}}");
    write_arguments(writer);
    for (uint32_t next = finish_span(writer, span.first_mark); next < writer->marks.count;) {
        /* A span can't be split, so children of no duration carry the rest of its marks. */
        uint32_t first = writer->marks.items[next];
        uint64_t at_ns = writer->track->thread->events.items[first].start_ns;
        write_span_head(writer, &(struct span_head){span.trace, first, step->index, "[more events]",
                                                    at_ns, at_ns});
        next = finish_span(writer, next);
    }
    writer->marks.count = span.first_mark;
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
    prepare_line_start(writer);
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
    struct writer writer = {.out = out, .profile = request->profile};
    writer.json.out = text_stream_open(&writer.piece, &writer.piece_length);
    struct timeline timeline = timeline_build(request->profile);
    arguments_open(&writer.arguments, request->profile);
    ARRAY_EACH(track, timeline.tracks)
        write_track(&writer, track);
    fclose(writer.json.out);
    free(writer.piece);
    free(writer.line_start);
    free(writer.open.items);
    free(writer.marks.items);
    arguments_close(&writer.arguments);
    timeline_free(&timeline);
}
