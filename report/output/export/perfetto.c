/* Perfetto's protobuf trace. */
#include "report/output/export/arguments.h"
#include "report/output/export/content.h"
#include "report/output/export/flows.h"
#include "report/output/export/protobuf.h"
#include "report/output/export/run_facts.h"

#include <stdlib.h>

/* Field numbers and values of Perfetto's schema. */
enum {
    TRACE_PACKET = 1,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60,
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1,
    PROCESS_COMMAND = 2,
    PROCESS_NAME = 6,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
    COUNTER_TYPE = 1,
    COUNTER_UNIT_NAME = 6,
    COUNTER_IS_THREAD_TIME = 1,
    SLICE_CATEGORY = 3,
    SLICE_ARGUMENT = 4,
    SLICE_TYPE = 9,
    SLICE_NAME = 10,
    SLICE_TRACK = 11,
    SLICE_CLOCK_VALUE = 12,
    SLICE_CLOCK_TRACK = 31,
    SLICE_GAUGE_VALUE = 44,
    SLICE_FLOW = 47,
    SLICE_ENDING_FLOW = 48,
    TYPE_BEGIN = 1,
    TYPE_END = 2,
    TYPE_INSTANT = 3,
    TYPE_COUNTER = 4,
    ARGUMENT_UNSIGNED = 3,
    ARGUMENT_SIGNED = 4,
    ARGUMENT_DOUBLE = 5,
    ARGUMENT_STRING = 6,
    ARGUMENT_NAME = 10,
    INTERNED_CATEGORY = 1,
    INTERNED_NAME = 2,
    ENTRY_ID = 1,
    ENTRY_TEXT = 2,
};

enum {
    CHUNK_SIZE = 1 << 16,
    ONLY_SEQUENCE = 1
};

struct writer {
    FILE *out;
    struct protobuf message;
    size_t packet, body; /* Where the open packet and its one message start. */
    const struct profile *profile;
    struct arguments arguments;
    struct cpu_clock clock;
    flow_list flows;
    struct profile names, categories; /* Their text ids are the interned ids. */

    const struct track *track;
    uint64_t last_uuid, process_uuid, thread_uuid, clock_uuid;
    uint64_t *gauge_uuids; /* By name. Those below process_uuid are of earlier processes. */
};

static void open_packet(struct writer *writer, uint32_t flags)
{
    writer->packet = protobuf_open(&writer->message, TRACE_PACKET);
    protobuf_number(&writer->message, PACKET_SEQUENCE, ONLY_SEQUENCE);
    protobuf_number(&writer->message, PACKET_FLAGS, flags);
}

static void flush(struct writer *writer)
{
    if (writer->message.length)
        fwrite(writer->message.bytes, 1, writer->message.length, writer->out);
    writer->message.length = 0;
}

static void close_packet(struct writer *writer)
{
    protobuf_close(&writer->message, writer->body);
    protobuf_close(&writer->message, writer->packet);
    if (writer->message.length > CHUNK_SIZE)
        flush(writer);
}

static uint64_t open_track(struct writer *writer, uint64_t parent)
{
    open_packet(writer, writer->last_uuid ? 0 : FLAG_STATE_CLEARED);
    writer->body = protobuf_open(&writer->message, PACKET_TRACK);
    protobuf_number(&writer->message, TRACK_UUID, ++writer->last_uuid);
    if (parent)
        protobuf_number(&writer->message, TRACK_PARENT, parent);
    return writer->last_uuid;
}

static void open_event(struct writer *writer, uint32_t type, uint64_t track_uuid,
                       uint64_t monotonic_ns)
{
    open_packet(writer, FLAG_NEEDS_STATE);
    protobuf_number(&writer->message, PACKET_TIME, track_time(writer->track, monotonic_ns));
    writer->body = protobuf_open(&writer->message, PACKET_EVENT);
    protobuf_number(&writer->message, SLICE_TYPE, type);
    protobuf_number(&writer->message, SLICE_TRACK, track_uuid);
}

/* May write a packet, so none must be open. */
static text_id intern(struct writer *writer, uint32_t field, const char *text)
{
    struct profile *interned = field == INTERNED_NAME ? &writer->names : &writer->categories;
    uint32_t before = interned->texts.count;
    text_id id = profile_intern(interned, text);
    if (id > before) {
        open_packet(writer, FLAG_NEEDS_STATE);
        writer->body = protobuf_open(&writer->message, PACKET_INTERNED);
        size_t entry = protobuf_open(&writer->message, field);
        protobuf_number(&writer->message, ENTRY_ID, id);
        protobuf_string(&writer->message, ENTRY_TEXT, text);
        protobuf_close(&writer->message, entry);
        close_packet(writer);
    }
    return id;
}

static void open_named_event(struct writer *writer, uint32_t type, uint64_t track_uuid,
                             uint64_t monotonic_ns, const char *name, const char *category)
{
    text_id name_id = intern(writer, INTERNED_NAME, name);
    text_id category_id = intern(writer, INTERNED_CATEGORY, category);
    open_event(writer, type, track_uuid, monotonic_ns);
    protobuf_number(&writer->message, SLICE_NAME, name_id);
    protobuf_number(&writer->message, SLICE_CATEGORY, category_id);
}

static void write_argument(struct writer *writer, const struct argument *argument)
{
    struct protobuf *message = &writer->message;
    struct datum value = argument->value;
    size_t start = protobuf_open(message, SLICE_ARGUMENT);
    protobuf_string(message, ARGUMENT_NAME, profile_text(writer->profile, argument->key));
    if (value.type == DATUM_SIGNED || value.type == DATUM_UNSIGNED) {
        protobuf_number(message, value.type == DATUM_SIGNED ? ARGUMENT_SIGNED : ARGUMENT_UNSIGNED,
                        value.bits);
    } else if (value.type == DATUM_DOUBLE) {
        protobuf_fixed64(message, ARGUMENT_DOUBLE, value.bits);
    } else {
        char *text = datum_exact_text(writer->profile, value);
        protobuf_string(message, ARGUMENT_STRING, text);
        free(text);
    }
    protobuf_close(message, start);
}

static void write_run_facts(struct writer *writer)
{
    const struct process *process = writer->track->process;
    run_facts facts = run_facts_of(writer->profile, process);
    open_named_event(writer, TYPE_INSTANT, writer->process_uuid, process->started_monotonic_ns,
                     "treeprof run", "metadata");
    ARRAY_EACH(fact, facts) {
        size_t start = protobuf_open(&writer->message, SLICE_ARGUMENT);
        protobuf_string(&writer->message, ARGUMENT_NAME, fact->key);
        protobuf_string(&writer->message, ARGUMENT_STRING, fact->value);
        protobuf_close(&writer->message, start);
    }
    close_packet(writer);
    run_facts_free(&facts);
}

static void describe_process(struct writer *writer)
{
    struct protobuf *message = &writer->message;
    const struct process *process = writer->track->process;
    writer->process_uuid = open_track(writer, 0);
    size_t start = protobuf_open(message, TRACK_PROCESS);
    protobuf_number(message, PROCESS_PID, writer->track->pid);
    ARRAY_EACH(word, process->command)
        protobuf_string(message, PROCESS_COMMAND, profile_text(writer->profile, *word));
    char *name = track_process_name(writer->profile, writer->track);
    protobuf_string(message, PROCESS_NAME, name);
    free(name);
    protobuf_close(message, start);
    close_packet(writer);
    write_run_facts(writer);
}

static void describe_thread(struct writer *writer)
{
    struct protobuf *message = &writer->message;
    writer->thread_uuid = open_track(writer, writer->process_uuid);
    size_t start = protobuf_open(message, TRACK_THREAD);
    protobuf_number(message, THREAD_PID, writer->track->pid);
    protobuf_number(message, THREAD_TID, writer->track->tid);
    char *name = track_name(writer->profile, writer->track);
    protobuf_string(message, THREAD_NAME, name);
    free(name);
    protobuf_close(message, start);
    close_packet(writer);

    writer->clock_uuid = open_track(writer, writer->thread_uuid);
    start = protobuf_open(message, TRACK_COUNTER);
    protobuf_number(message, COUNTER_TYPE, COUNTER_IS_THREAD_TIME);
    protobuf_close(message, start);
    close_packet(writer);
}

static void write_gauge(struct writer *writer, const struct timeline_step *step)
{
    struct protobuf *message = &writer->message;
    const struct event *event = step->event;
    uint64_t *uuid = &writer->gauge_uuids[event->name];
    if (*uuid < writer->process_uuid) {
        *uuid = open_track(writer, writer->process_uuid);
        protobuf_string(message, TRACK_NAME, profile_text(writer->profile, event->name));
        size_t start = protobuf_open(message, TRACK_COUNTER);
        protobuf_string(message, COUNTER_UNIT_NAME, profile_text(writer->profile, event->unit));
        protobuf_close(message, start);
        close_packet(writer);
    }
    double value = datum_as_double(event_value(event));
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    open_event(writer, TYPE_COUNTER, *uuid, step->at_ns);
    protobuf_fixed64(message, SLICE_GAUGE_VALUE, bits);
    close_packet(writer);
}

/*
 * Perfetto takes an arrow's direction from the order of its ends. So it leaves where a slice begins
 * and arrives where one ends: that holds even if the receiver began first, waiting for work.
 */
static void write_arrows(struct writer *writer, const struct timeline_step *step)
{
    uint32_t count;
    const struct flow_point *points = flows_of(&writer->flows, writer->track, step->index, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (points[i].leaves && step->kind != STEP_CLOSE)
            protobuf_fixed64(&writer->message, SLICE_FLOW, points[i].leaves);
        if (points[i].arrives && step->kind != STEP_OPEN)
            protobuf_fixed64(&writer->message, SLICE_ENDING_FLOW, points[i].arrives);
    }
}

static void write_slice_event(struct writer *writer, const struct timeline_step *step)
{
    struct arguments *arguments = &writer->arguments;
    if (step->kind == STEP_CLOSE) {
        open_event(writer, TYPE_END, writer->thread_uuid, step->at_ns);
    } else {
        arguments_read(arguments, step->index);
        open_named_event(writer, step->kind == STEP_OPEN ? TYPE_BEGIN : TYPE_INSTANT,
                         writer->thread_uuid, step->at_ns, arguments->name, arguments->category);
        ARRAY_EACH(argument, arguments->list)
            write_argument(writer, argument);
    }
    if (step->kind != STEP_POINT) {
        protobuf_number(&writer->message, SLICE_CLOCK_TRACK, writer->clock_uuid);
        protobuf_number(&writer->message, SLICE_CLOCK_VALUE, cpu_clock_read(&writer->clock, step));
    }
    write_arrows(writer, step);
    close_packet(writer);
}

/* Drawn as a point in time: an instant, or a flow with no call around it to hold its arrows. */
static bool event_is_mark(const struct event *event)
{
    return event->kind == EVENT_INSTANT || (event->kind == EVENT_FLOW && event->parent == NO_NODE);
}

static void write_track(struct writer *writer, const struct track *track)
{
    writer->track = track;
    if (track->starts_process)
        describe_process(writer);
    describe_thread(writer);
    arguments_select(&writer->arguments, track->thread);
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next(&walk, &step);) {
        if (step.event->kind == EVENT_GAUGE)
            write_gauge(writer, &step);
        else if (step.kind != STEP_POINT || event_is_mark(step.event))
            write_slice_event(writer, &step);
    }
}

void export_perfetto(FILE *out, const struct export_request *request)
{
    struct writer writer = {.out = out, .profile = request->profile};
    struct timeline timeline = timeline_build(request->profile);
    arguments_open(&writer.arguments, request->profile);
    writer.flows = flows_build(&timeline);
    writer.gauge_uuids = allocate(request->profile->texts.count + 1, sizeof *writer.gauge_uuids);
    ARRAY_EACH(track, timeline.tracks)
        write_track(&writer, track);
    if (!timeline.tracks.count) { /* An empty file is not a trace. */
        open_track(&writer, 0);
        close_packet(&writer);
    }
    flush(&writer);

    free(writer.message.bytes);
    free(writer.flows.items);
    free(writer.gauge_uuids);
    free(writer.clock.starts.items);
    profile_free(&writer.names);
    profile_free(&writer.categories);
    arguments_close(&writer.arguments);
    timeline_free(&timeline);
}
