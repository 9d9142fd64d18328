/* A Graphviz call graph: a box for each function, darker the more of the total is its own. */
#include "base/text.h"
#include "report/model/names.h"
#include "report/output/export/content.h"
#include "report/output/export/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Graphviz rejects a quoted text of over 16 KiB, and an escape can take five bytes. */
enum {
    SHORT_NAME_COLUMNS = 80,
    LONGEST_TEXT_BYTES = 2000
};

struct writer {
    FILE *out;
    const struct export_request *request;
    struct function_table table;
    uint64_t sum;
    uint32_t whole_flags;
};

static void put_label_text(FILE *out, const char *text)
{
    size_t length = strlen(text);
    bool is_cut = length > LONGEST_TEXT_BYTES;
    put_escaped_bytes(out, SYNTAX_DOT, text, is_cut ? LONGEST_TEXT_BYTES : length);
    if (is_cut)
        put(out, "...");
}

static double share_of(const struct writer *writer, uint64_t value)
{
    return writer->sum ? fmin(1, (double)value / (double)writer->sum) : 0;
}

static bool is_shown(const struct writer *writer, uint32_t function)
{
    return function != NO_NODE &&
           100 * share_of(writer, writer->table.functions.items[function].total) >=
               writer->request->hide_below;
}

static void put_calls(FILE *out, uint64_t calls, uint32_t flags)
{
    if (calls)
        fprintf(out, "\\n%s call%s", figure_marked(marks_of_calls(flags), figure_count(calls)).text,
                calls == 1 ? "" : "s");
}

static void put_cost(const struct writer *writer, const char *prefix, uint64_t value,
                     unsigned marks)
{
    fprintf(writer->out, "%s%s (%s)", prefix,
            figure_marked(marks, figure_of(writer->request->metric.unit, value)).text,
            figure_percent(value, writer->sum).text);
}

static void write_function(const struct writer *writer, uint32_t index)
{
    const struct function *function = &writer->table.functions.items[index];
    const struct metric *metric = &writer->request->metric;
    bool is_full = writer->request->full_names;
    char *name = symbol_label(writer->request->profile, function->symbol,
                              NAME_PRINTABLE | (is_full ? NAME_FULL : NAME_SHORT));
    if (!is_full)
        text_fit(name, SHORT_NAME_COLUMNS);
    fprintf(writer->out, "  n%u [label=\"", index);
    put_label_text(writer->out, name);
    free(name);
    put_cost(writer, "\\ntotal ", function->total,
             marks_of_total(metric, function->flags, writer->whole_flags));
    put_cost(writer, "\\nself ", function->self,
             marks_of_self(metric, function->flags) |
                 marks_of_hooks(metric, function->self,
                                function->self_wall_ns - function->self_wait_ns,
                                function->overhead_ns));
    put_calls(writer->out, function->calls, function->flags);
    fprintf(writer->out, "\", fillcolor=\"0.05 %.3f 1\", total=%" PRIu64 ", self=%" PRIu64 "];\n",
            0.04 + 0.7 * sqrt(share_of(writer, function->self)), function->total, function->self);
}

static void write_edge(const struct writer *writer, const struct call_edge *edge)
{
    fprintf(writer->out, "  n%u -> n%u [label=\"", edge->caller, edge->callee);
    put_cost(writer, " ", edge->total,
             marks_of_total(&writer->request->metric, edge->flags, writer->whole_flags));
    put_calls(writer->out, edge->calls, edge->flags);
    fprintf(writer->out, "\", penwidth=%.2f, total=%" PRIu64 "];\n",
            0.7 + 4 * share_of(writer, edge->total), edge->total);
}

static void write_caption(const struct writer *writer, uint32_t hidden)
{
    const struct metric *metric = &writer->request->metric;
    char *title = export_title(writer->request->profile);
    put(writer->out, "  label=\"");
    put_label_text(writer->out, title);
    free(title);
    put(writer->out, "\\n");
    put_label_text(writer->out, metric->name);
    fprintf(writer->out, ": %s",
            figure_marked(marks_of_self(metric, writer->whole_flags),
                          figure_of(metric->unit, writer->sum))
                .text);
    if (hidden)
        fprintf(writer->out, "\\nFunctions under %g%% left out: %s", writer->request->hide_below,
                figure_count(hidden).text);
    put(writer->out, "\";\n");
}

void export_dot(FILE *out, const struct export_request *request)
{
    struct thread tree = export_tree(request);
    struct writer writer = {out, request,
                            function_table_build(request->profile, &tree, &request->metric),
                            metric_sum(&request->metric, &tree), profile_flags(request->profile)};
    function_table_add_edges(&writer.table, &tree, &request->metric);
    put(out, "digraph treeprof {\n"
             "  graph [fontname=\"sans-serif\", labelloc=t];\n"
             "  node [fontname=\"sans-serif\", fontsize=11, shape=box, style=filled];\n"
             "  edge [fontname=\"sans-serif\", fontsize=9, color=\"#666666\"];\n");
    uint32_t hidden = 0;
    for (uint32_t i = 0; i < writer.table.functions.count; i++) {
        if (is_shown(&writer, i))
            write_function(&writer, i);
        else
            hidden++;
    }
    ARRAY_EACH(edge, writer.table.edges)
        if (is_shown(&writer, edge->caller) && is_shown(&writer, edge->callee))
            write_edge(&writer, edge);
    write_caption(&writer, hidden);
    put(out, "}\n");
    function_table_free(&writer.table);
    thread_free(&tree);
}
