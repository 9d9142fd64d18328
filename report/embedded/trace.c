/* treeprof_on_trace: one captured trace in the public header's form. */
#include "internal/trace_reader.h"
#include "report/embedded/trace_symbols.h"
#include "report/output/export/escape.h"
#include "report/output/export/folded.h"
#include "report/output/text/trace_tree.h"
#include "report/read/live/timeline.h"

#include <stdlib.h>
#include <unistd.h>

__attribute__((visibility("default"))) reader_hand_trace treeprof_reader_hand_trace;

struct handing {
    const struct file_header *file;
    const struct timeline_chunk *chain;
    bool logs;

    struct profile profile;
    struct thread thread;
    char *tag, *flame_graph, *flame_chart, *log;
};

static void gather_chain(struct timeline_reading *timeline, const struct timeline_chunk *chunk)
{
    for (; chunk; chunk = (const struct timeline_chunk *)(uintptr_t)chunk->chain)
        for (uint32_t i = 0; i < chunk->count; i++)
            *ARRAY_ADD(timeline->entries) = (struct entry){chunk->items[i], NO_NODE, 0};
}

static void read_events(struct handing *handing, struct symbolizer *symbolizer)
{
    struct error *error = allocate(1, sizeof *error); /* The program's stack may be small. */
    struct reading reading = {.bytes = (const unsigned char *)handing->file,
                              .size = __atomic_load_n(&handing->file->length, __ATOMIC_ACQUIRE),
                              .profile = &handing->profile,
                              .symbolizer = symbolizer,
                              .error = error};
    struct timeline_reading timeline = {.strays_allowed = UINT64_MAX};
    if (reading_open(&reading)) {
        gather_chain(&timeline, handing->chain);
        timeline_arrange(&timeline);
        timeline_add_events(&reading, &timeline, (struct entry_range){0, timeline.entries.count},
                            &handing->thread, 0);
        timeline_reading_free(&timeline);
        reading_close(&reading);
    }
    free(error);
}

typedef void call_writer(FILE *out, const struct profile *profile, const struct thread *thread,
                         uint32_t call);

static char *text_of(const struct handing *handing, call_writer *write_call)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        memory_exhausted();
    write_call(out, &handing->profile, &handing->thread, 0);
    if (fclose(out) != 0 || !text)
        memory_exhausted();
    return text;
}

static void write_log(FILE *out, const struct profile *profile, const struct thread *thread,
                      uint32_t call)
{
    fputs("treeprof: trace\n", out);
    trace_tree_print(out, profile, thread, call, 0);
}

static void prepare(struct symbolizer *symbolizer, void *context)
{
    struct handing *handing = context;
    read_events(handing, symbolizer);
    const struct thread *thread = &handing->thread;
    if (thread->events.count == 0 || !(thread->events.items[0].flags & EVENT_TRACE))
        return;
    if (handing->logs) {
        handing->log = text_of(handing, write_log);
        return;
    }
    struct datum tag = node_tag(&thread->nodes.items[thread->events.items[0].node]);
    if (tag.type != DATUM_NONE)
        handing->tag = datum_exact_text(&handing->profile, tag);
    handing->flame_graph = text_of(handing, folded_write_call_graph);
    handing->flame_chart = text_of(handing, folded_write_call_chart);
}

static void call_back(const struct handing *handing, treeprof_trace_callback *callback,
                      void *context)
{
    const struct event *root = &handing->thread.events.items[0];
    uint32_t symbol = handing->thread.nodes.items[root->node].symbol;
    struct treeprof_trace trace = {
        .size = sizeof trace,
        .name = profile_text(&handing->profile, handing->profile.symbols.items[symbol].name),
        .tag = handing->tag,
        .duration_ns = root->wall_ns,
        .cpu_ns = root->cpu_ns,
        .flame_graph = handing->flame_graph,
        .flame_chart = handing->flame_chart};
    callback(&trace, context);
}

/* In one write where it can be, so that threads' traces don't mix, and past the program's stdio. */
static void log_text(const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(STDERR_FILENO, text, left);
        if (written <= 0)
            return;
        text += written;
        left -= (size_t)written;
    }
}

void treeprof_reader_hand_trace(const void *file, const struct timeline_chunk *chain,
                                treeprof_trace_callback *callback, void *context)
{
    struct handing handing = {.file = file, .chain = chain, .logs = !callback};
    if (!with_symbolizer(prepare, &handing))
        return;
    if (handing.log)
        log_text(handing.log);
    else if (callback && handing.flame_chart)
        call_back(&handing, callback, context);
    free(handing.tag);
    free(handing.flame_graph);
    free(handing.flame_chart);
    free(handing.log);
    thread_free(&handing.thread);
    profile_free(&handing.profile);
}
