/* pprof's gzipped Profile message: a sample for each node, with a value for each metric. */
#include "report/model/names.h"
#include "report/output/export/content.h"
#include "report/output/export/labels.h"
#include "report/output/export/protobuf.h"
#include "report/output/export/words.h"

#include <stdlib.h>
#include <zlib.h>

/* Field numbers of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_LINE = 5,
};

enum {
    CHUNK_SIZE = 1 << 16,
    GZIP_WINDOW = 31,
    ONLY_MAPPING = 1
};

struct writer {
    FILE *out;
    z_stream gzip;
    struct protobuf message;
    const struct profile *profile;
    metric_list metrics;
    struct labels labels;
    struct profile strings; /* Its text ids start at 1, as pprof's do after the empty string. */
};

static void compress_message(struct writer *writer, int flush)
{
    unsigned char chunk[CHUNK_SIZE];
    writer->gzip.next_in = writer->message.bytes;
    writer->gzip.avail_in = (uInt)writer->message.length;
    do {
        writer->gzip.next_out = chunk;
        writer->gzip.avail_out = sizeof chunk;
        deflate(&writer->gzip, flush);
        fwrite(chunk, 1, sizeof chunk - writer->gzip.avail_out, writer->out);
    } while (writer->gzip.avail_out == 0);
    writer->message.length = 0;
}

static void write_string(struct writer *writer, uint32_t field, const char *text)
{
    if (*text)
        protobuf_number(&writer->message, field, profile_intern(&writer->strings, text));
}

/* pprof's own options, such as -inuse_space, choose a metric by these names. */
static void add_usual_heap_names(metric_list *metrics)
{
    static const struct {
        enum metric_id id;
        const char *name;
    } aliases[] = {{METRIC_ALLOC_COUNT, "alloc_objects"},
                   {METRIC_ALLOC_BYTES, "alloc_space"},
                   {METRIC_LIVE_COUNT, "inuse_objects"},
                   {METRIC_LIVE_BYTES, "inuse_space"}};
    for (uint32_t i = 0, count = metrics->count; i < count; i++) {
        for (size_t row = 0; row < COUNT_OF(aliases); row++) {
            struct metric metric = metrics->items[i];
            if (metric.kind != METRIC_RECORDED ||
                strcmp(metric.name, metric_table[aliases[row].id].name) != 0)
                continue;
            metric.name = aliases[row].name;
            *ARRAY_ADD(*metrics) = metric;
        }
    }
}

static void write_sample_types(struct writer *writer)
{
    ARRAY_EACH(metric, writer->metrics) {
        char *name = export_metric_name(writer->profile, metric);
        size_t type = protobuf_open(&writer->message, PROFILE_SAMPLE_TYPE);
        write_string(writer, TYPE_NAME, name);
        write_string(writer, TYPE_UNIT, unit_word(metric->unit, "count"));
        protobuf_close(&writer->message, type);
        if (metric == writer->metrics.items)
            write_string(writer, PROFILE_DEFAULT_TYPE, name);
        free(name);
    }
}

/* What each sample of one thread is labelled with, as pairs of strings. */
struct thread_labels {
    struct text_pair pairs[4];
    size_t count;
};

/* Takes over `text`. */
static void add_label(struct writer *writer, struct thread_labels *labels, const char *key,
                      char *text)
{
    struct text_pair *pair = &labels->pairs[labels->count++];
    pair->key = profile_intern(&writer->strings, key);
    pair->value = profile_intern(&writer->strings, text);
    free(text);
}

static void write_sample(struct writer *writer, const struct thread *thread, uint32_t index,
                         const uint32_t *locations, const struct thread_labels *labels)
{
    struct protobuf *message = &writer->message;
    size_t sample = protobuf_open(message, PROFILE_SAMPLE);
    size_t list = protobuf_open(message, SAMPLE_LOCATIONS);
    for (uint32_t node = index; node != NO_NODE; node = thread->nodes.items[node].parent)
        protobuf_packed_item(message, locations[node]);
    protobuf_close(message, list);
    list = protobuf_open(message, SAMPLE_VALUES);
    ARRAY_EACH(metric, writer->metrics) {
        uint64_t value = metric_self(metric, thread, index);
        protobuf_packed_item(message, value > INT64_MAX ? INT64_MAX : value);
    }
    protobuf_close(message, list);
    for (size_t i = 0; i < labels->count; i++) {
        size_t label = protobuf_open(message, SAMPLE_LABEL);
        protobuf_number(message, LABEL_KEY, labels->pairs[i].key);
        protobuf_number(message, LABEL_TEXT, labels->pairs[i].value);
        protobuf_close(message, label);
    }
    protobuf_close(message, sample);
}

static bool has_any_value(const struct writer *writer, const struct thread *thread, uint32_t node)
{
    ARRAY_EACH(metric, writer->metrics)
        if (metric_self(metric, thread, node))
            return true;
    return false;
}

static void write_samples(struct writer *writer, const struct process *process,
                          const struct thread *thread)
{
    struct thread_labels labels = {0};
    add_label(writer, &labels, "thread", thread_label(writer->profile, thread, NAME_PRINTABLE));
    add_label(writer, &labels, "pid", format_text("%u", process->pid));
    if (process->rank >= 0)
        add_label(writer, &labels, "rank", format_text("%d", process->rank));
    uint32_t *locations = allocate(thread->nodes.count, sizeof *locations);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        locations[i] = labels_number(&writer->labels, &thread->nodes.items[i]) + 1;
        if (has_any_value(writer, thread, i))
            write_sample(writer, thread, i, locations, &labels);
        if (writer->message.length > CHUNK_SIZE)
            compress_message(writer, Z_NO_FLUSH);
    }
    free(locations);
}

static void write_function(struct writer *writer, uint32_t label)
{
    struct protobuf *message = &writer->message;
    const struct symbol *symbol = labels_symbol(&writer->labels, label);
    size_t function = protobuf_open(message, PROFILE_FUNCTION);
    protobuf_number(message, FUNCTION_ID, label + 1);
    /* pprof prints names to a terminal as they are. */
    char *name =
        node_label(writer->profile, &writer->labels.distinct.nodes.items[label], NAME_PRINTABLE);
    write_string(writer, FUNCTION_NAME, name);
    free(name);
    write_string(writer, FUNCTION_SYSTEM_NAME, profile_text(writer->profile, symbol->mangled));
    write_string(writer, FUNCTION_FILE, profile_text(writer->profile, symbol->file));
    protobuf_number(message, FUNCTION_LINE, symbol->line);
    protobuf_close(message, function);

    size_t location = protobuf_open(message, PROFILE_LOCATION);
    protobuf_number(message, LOCATION_ID, label + 1);
    protobuf_number(message, LOCATION_MAPPING, ONLY_MAPPING);
    size_t line = protobuf_open(message, LOCATION_LINE);
    protobuf_number(message, LINE_FUNCTION, label + 1);
    protobuf_number(message, LINE_NUMBER, symbol->line);
    protobuf_close(message, line);
    protobuf_close(message, location);
}

static void write_run(struct writer *writer, const struct process *process)
{
    size_t mapping = protobuf_open(&writer->message, PROFILE_MAPPING);
    protobuf_number(&writer->message, MAPPING_ID, ONLY_MAPPING);
    if (process->command.count)
        write_string(writer, MAPPING_FILE,
                     profile_text(writer->profile, process->command.items[0]));
    protobuf_number(&writer->message, MAPPING_HAS_FUNCTIONS, 1);
    protobuf_close(&writer->message, mapping);
    protobuf_number(&writer->message, PROFILE_TIME, process->started_unix_ns);
    protobuf_number(&writer->message, PROFILE_DURATION, process->duration_ns);
    string_list notes = profile_caveats(writer->profile, CAVEATS_USUAL);
    ARRAY_EACH(note, notes)
        write_string(writer, PROFILE_COMMENT, *note);
    string_list_free(&notes);
}

void export_pprof(FILE *out, const struct export_request *request)
{
    const struct profile *profile = request->profile;
    struct writer writer = {.out = out,
                            .profile = profile,
                            .metrics = export_metrics(request),
                            .labels.profile = profile};
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    add_usual_heap_names(&writer.metrics);
    write_sample_types(&writer);
    if (profile->processes.count)
        write_run(&writer, profile->processes.items);
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            write_samples(&writer, process, thread);
    for (uint32_t i = 0; i < writer.labels.texts.count; i++)
        write_function(&writer, i);
    protobuf_string(&writer.message, PROFILE_STRING, "");
    ARRAY_EACH(text, writer.strings.texts)
        protobuf_string(&writer.message, PROFILE_STRING, text->bytes);
    compress_message(&writer, Z_FINISH);

    deflateEnd(&writer.gzip);
    free(writer.message.bytes);
    free(writer.metrics.items);
    labels_free(&writer.labels);
    profile_free(&writer.strings);
}
