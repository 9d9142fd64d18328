/* speedscope's JSON: for each thread, a sampled profile of its tree or an evented timeline. */
#include "config.h"
#include "report/model/children.h"
#include "report/output/export/content.h"
#include "report/output/export/json_writer.h"
#include "report/output/export/labels.h"
#include "report/output/export/timeline.h"
#include "report/output/export/words.h"

#include <stdlib.h>

struct writer {
    struct json json;
    const struct export_request *request;
    struct labels labels;
    uint32_t profiles;

    /* Of the tree being written. */
    const struct thread *thread;
    ARRAY(uint32_t) stack;
    ARRAY(uint64_t) weights;
};

static struct writer start_file(FILE *out, const struct export_request *request)
{
    struct writer writer = {
        .json.out = out, .request = request, .labels.profile = request->profile};
    char *title = export_title(request->profile);
    json_open_object(&writer.json, NULL);
    json_string(&writer.json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_string(&writer.json, "name", title);
    json_string(&writer.json, "exporter", "treeprof " TREEPROF_RELEASE);
    json_open_array(&writer.json, "profiles");
    free(title);
    return writer;
}

static void open_profile(struct writer *writer, const char *type, const char *name, uint64_t start,
                         uint64_t end)
{
    writer->profiles++;
    json_break_line(&writer->json);
    json_open_object(&writer->json, NULL);
    json_string(&writer->json, "type", type);
    json_string(&writer->json, "name", name);
    json_string(&writer->json, "unit", unit_word(writer->request->metric.unit, "none"));
    json_unsigned(&writer->json, "startValue", start);
    json_unsigned(&writer->json, "endValue", end);
}

static bool enter_node(void *context, uint32_t node, uint32_t depth)
{
    struct writer *writer = context;
    uint32_t frame = labels_number(&writer->labels, &writer->thread->nodes.items[node]);
    writer->stack.count = depth;
    *ARRAY_ADD(writer->stack) = frame;
    uint64_t weight = metric_self(&writer->request->metric, writer->thread, node);
    if (!weight)
        return true;
    *ARRAY_ADD(writer->weights) = weight;
    json_open_array(&writer->json, NULL);
    ARRAY_EACH(entry, writer->stack)
        json_unsigned(&writer->json, NULL, *entry);
    json_close_array(&writer->json);
    return true;
}

static void write_sampled(struct writer *writer, const char *name, const struct thread *thread)
{
    open_profile(writer, "sampled", name, 0, metric_sum(&writer->request->metric, thread));
    writer->thread = thread;
    writer->weights.count = 0;
    json_open_array(&writer->json, "samples");
    struct children children = children_build(thread, NULL);
    children_walk(&children, &(struct tree_visitor){enter_node, NULL, writer});
    children_free(&children);
    json_close_array(&writer->json);
    json_open_array(&writer->json, "weights");
    ARRAY_EACH(weight, writer->weights)
        json_unsigned(&writer->json, NULL, *weight);
    json_close_array(&writer->json);
    json_close_object(&writer->json);
}

static void write_frame(struct writer *writer, uint32_t number)
{
    const struct symbol *symbol = labels_symbol(&writer->labels, number);
    json_break_line(&writer->json);
    json_open_object(&writer->json, NULL);
    json_string(&writer->json, "name", writer->labels.texts.items[number]);
    if (symbol->file)
        json_text(&writer->json, "file", writer->request->profile, symbol->file);
    if (symbol->line)
        json_unsigned(&writer->json, "line", symbol->line);
    json_close_object(&writer->json);
}

static void finish_file(struct writer *writer)
{
    if (!writer->profiles) /* speedscope refuses a file with none. */
        write_sampled(writer, "nothing recorded", &(struct thread){0});
    json_close_array(&writer->json);
    json_open_object(&writer->json, "shared");
    json_open_array(&writer->json, "frames");
    for (uint32_t i = 0; i < writer->labels.texts.count; i++)
        write_frame(writer, i);
    json_close_array(&writer->json);
    json_close_object(&writer->json);
    json_close_object(&writer->json);
    put(writer->json.out, "\n");
    labels_free(&writer->labels);
    free(writer->stack.items);
    free(writer->weights.items);
}

void export_speedscope(FILE *out, const struct export_request *request)
{
    struct writer writer = start_file(out, request);
    ARRAY_EACH(process, request->profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            char *name = export_thread_name(request->profile, process, thread);
            if (metric_sum(&request->metric, thread))
                write_sampled(&writer, name, thread);
            free(name);
        }
    }
    finish_file(&writer);
}

static void write_evented(struct writer *writer, const struct timeline *timeline,
                          const struct track *track)
{
    struct json *json = &writer->json;
    char *name = export_thread_name(writer->request->profile, track->process, track->thread);
    open_profile(writer, "evented", name, timeline->first_ns, timeline->last_ns);
    free(name);
    json_open_array(json, "events");
    struct timeline_walk walk = timeline_walk_thread(track->thread);
    for (struct timeline_step step; timeline_next_edge(&walk, &step);) {
        json_key(json, NULL);
        put(json->out,
            step.kind == STEP_OPEN ? "{\"type\":\"O\",\"at\":" : "{\"type\":\"C\",\"at\":");
        put_unsigned(json->out, track_time(track, step.at_ns));
        json_unsigned(
            json, "frame",
            labels_number(&writer->labels, &track->thread->nodes.items[step.event->node]));
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

void export_speedscope_in_time_order(FILE *out, const struct export_request *request)
{
    struct writer writer = start_file(out, request);
    struct timeline timeline = timeline_build(request->profile);
    ARRAY_EACH(track, timeline.tracks)
        write_evented(&writer, &timeline, track);
    timeline_free(&timeline);
    finish_file(&writer);
}
