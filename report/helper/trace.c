/* treeprof_on_trace: one captured trace in the public header's form, or as text for the log. */
#include "report/helper/helper.h"
#include "report/output/export/escape.h"
#include "report/output/export/folded.h"
#include "report/output/text/trace_tree.h"
#include "report/read/live/timeline.h"

#define TREEPROF_DISABLE
#include "treeprof.h"

#include <stdlib.h>

/* The trace's root is the thread's first event. */
struct trace {
    struct profile profile;
    struct thread thread;
};

static void gather_items(struct timeline_reading *timeline, const struct request *request)
{
    ARRAY_EACH(part, request->parts) {
        const struct timeline_item *items = (const void *)part->bytes;
        for (size_t i = 0; part->number == READER_ITEMS && i < part->length / sizeof *items; i++)
            *ARRAY_ADD(timeline->entries) = (struct entry){items[i], NO_NODE, 0};
    }
}

static bool read_trace(struct trace *trace, const struct request *request)
{
    static struct file_copy file;
    file_copy_update(&file, request);
    struct error error;
    struct reading reading = {.bytes = (const unsigned char *)file.bytes,
                              .size = file.size,
                              .profile = &trace->profile,
                              .symbolizer = request->symbolizer,
                              .error = &error};
    if (!reading_open(&reading))
        return false;
    struct timeline_reading timeline = {.strays_allowed = UINT64_MAX};
    gather_items(&timeline, request);
    timeline_arrange(&timeline);
    timeline_add_events(&reading, &timeline, (struct entry_range){0, timeline.entries.count},
                        &trace->thread, 0);
    timeline_reading_free(&timeline);
    reading_close(&reading);
    return trace->thread.events.count > 0 && trace->thread.events.items[0].flags & EVENT_TRACE;
}

typedef void call_writer(FILE *out, const struct profile *profile, const struct thread *thread,
                         uint32_t call);

static size_t add_written(struct reply *reply, const struct trace *trace, call_writer *write_call)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        memory_exhausted();
    write_call(out, &trace->profile, &trace->thread, 0);
    if (fclose(out) != 0 || !text)
        memory_exhausted();
    size_t offset = reply_add_text(reply, text);
    free(text);
    return offset;
}

static void write_log(FILE *out, const struct profile *profile, const struct thread *thread,
                      uint32_t call)
{
    fputs("treeprof: trace\n", out);
    struct table table = trace_tree_table(profile, thread, call, NAME_SHORT | NAME_PRINTABLE);
    table_print(&table, out, 0, false);
}

static void add_public_trace(struct reply *reply, const struct trace *trace)
{
    const struct profile *profile = &trace->profile;
    const struct event *root = &trace->thread.events.items[0];
    const struct node *node = &trace->thread.nodes.items[root->node];
    struct treeprof_trace public = {
        .size = sizeof public, .duration_ns = root->wall_ns, .cpu_ns = root->cpu_ns};
    reply_add(reply, &public, sizeof public);
    const char *name = profile_text(profile, profile->symbols.items[node->symbol].name);
    reply_point(reply, offsetof(struct treeprof_trace, name), reply_add_text(reply, name));
    if (node->tag_type != DATUM_NONE) {
        char *tag = datum_exact_text(profile, node_tag(node));
        reply_point(reply, offsetof(struct treeprof_trace, tag), reply_add_text(reply, tag));
        free(tag);
    }
    reply_point(reply, offsetof(struct treeprof_trace, flame_graph),
                add_written(reply, trace, folded_write_call_graph));
    reply_point(reply, offsetof(struct treeprof_trace, flame_chart),
                add_written(reply, trace, folded_write_call_chart));
}

void answer_trace(const struct request *request, struct reply *reply)
{
    struct trace trace = {0};
    if (read_trace(&trace, request)) {
        if (request->kind == READER_LOG_TRACE)
            add_written(reply, &trace, write_log);
        else
            add_public_trace(reply, &trace);
    }
    thread_free(&trace.thread);
    profile_free(&trace.profile);
}
