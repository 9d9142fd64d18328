/* Callgrind's format, for KCachegrind: functions and calls between them, an event per metric. */
#include "config.h"
#include "report/output/export/content.h"
#include "report/output/export/escape.h"
#include "report/output/export/run_facts.h"

#include <ctype.h>
#include <stdlib.h>

/* Modules, files and functions are numbered apart. */
enum name_space {
    MODULES = 1,
    FILES = 2,
    FUNCTIONS = 4
};

struct writer {
    FILE *out;
    const struct profile *profile;
    metric_list metrics;
    struct function_table *tables;
    uint8_t *defined; /* By text: the spaces in which it has been spelled out. */
};

/* lock_wait_ns gives LockWaitNs. A counter, whose name may be anything, goes by its position. */
static void put_event_name(const struct writer *writer, const struct metric *metric)
{
    if (metric->kind == METRIC_COUNTER) {
        fprintf(writer->out, "Counter%td", metric - writer->metrics.items);
        return;
    }
    if (!isalpha((unsigned char)metric->name[0]))
        put(writer->out, "Event");
    bool starts_word = true;
    for (const char *letter = metric->name; *letter; letter++) {
        bool is_allowed = isalnum((unsigned char)*letter);
        if (is_allowed)
            putc(starts_word ? toupper((unsigned char)*letter) : *letter, writer->out);
        starts_word = !is_allowed;
    }
    if (metric->kind == METRIC_WALL || metric->kind == METRIC_CPU || metric->kind == METRIC_WAIT)
        put(writer->out, "Ns");
}

static void put_line(FILE *out, const char *prefix, const char *text)
{
    put(out, prefix);
    put_escaped(out, SYNTAX_LINE, text);
    putc('\n', out);
}

static void write_header(const struct writer *writer)
{
    FILE *out = writer->out;
    put(out, "# callgrind format\nversion: 1\ncreator: treeprof " TREEPROF_RELEASE "\n");
    if (writer->profile->processes.count) {
        char *command = process_command_line(writer->profile, writer->profile->processes.items);
        fprintf(out, "pid: %u\n", writer->profile->processes.items->pid);
        put_line(out, "cmd: ", command);
        free(command);
    }
    string_list notes = profile_caveats(writer->profile, CAVEATS_USUAL);
    ARRAY_EACH(note, notes)
        put_line(out, "desc: Note: ", *note);
    string_list_free(&notes);
    put(out, "positions: line\n");
    ARRAY_EACH(metric, writer->metrics) {
        put(out, "event: ");
        put_event_name(writer, metric);
        put_line(out, " : ", metric->name);
    }
    put(out, "events:");
    ARRAY_EACH(metric, writer->metrics) {
        putc(' ', out);
        put_event_name(writer, metric);
    }
    putc('\n', out);
}

static void write_sums(const struct writer *writer, const char *key, const struct thread *tree)
{
    put(writer->out, key);
    ARRAY_EACH(metric, writer->metrics) {
        putc(' ', writer->out);
        put_unsigned(writer->out, metric_sum(metric, tree));
    }
    putc('\n', writer->out);
}

static void write_name(struct writer *writer, const char *key, enum name_space space, text_id text)
{
    fprintf(writer->out, "%s=(%u)", key, text + 1);
    const char *name = profile_text(writer->profile, text);
    if (writer->defined[text] & space)
        putc('\n', writer->out);
    else
        put_line(writer->out, " ", *name ? name : "???");
    writer->defined[text] |= space;
}

static const struct symbol *symbol_of(const struct writer *writer, uint32_t function)
{
    return &writer->profile->symbols.items[writer->tables->functions.items[function].symbol];
}

static void write_function(struct writer *writer, uint32_t function)
{
    const struct symbol *symbol = symbol_of(writer, function);
    putc('\n', writer->out);
    write_name(writer, "ob", MODULES, symbol->module);
    write_name(writer, "fl", FILES, symbol->file);
    write_name(writer, "fn", FUNCTIONS, symbol->shown_name);
    put_unsigned(writer->out, symbol->line);
    for (uint32_t i = 0; i < writer->metrics.count; i++) {
        putc(' ', writer->out);
        put_unsigned(writer->out, writer->tables[i].functions.items[function].self);
    }
    putc('\n', writer->out);
}

static void write_call(struct writer *writer, uint32_t index)
{
    const struct call_edge *edge = &writer->tables->edges.items[index];
    const struct symbol *callee = symbol_of(writer, edge->callee);
    const struct symbol *caller = symbol_of(writer, edge->caller);
    write_name(writer, "cob", MODULES, callee->module);
    /* callgrind_annotate cuts the current folder from fl= but not cfi=, and then sees two files. */
    if (callee->file != caller->file)
        write_name(writer, "cfi", FILES, callee->file);
    write_name(writer, "cfn", FUNCTIONS, callee->name);
    put(writer->out, "calls=");
    /* After calls=0, readers add the cost to the caller's own. */
    put_unsigned(writer->out, edge->calls ? edge->calls : 1);
    fprintf(writer->out, " %u\n%u", callee->line, caller->line);
    for (uint32_t i = 0; i < writer->metrics.count; i++) {
        putc(' ', writer->out);
        put_unsigned(writer->out, writer->tables[i].edges.items[index].total);
    }
    putc('\n', writer->out);
}

static void write_body(struct writer *writer)
{
    const struct function_table *table = writer->tables;
    /* Each caller's edges as a list, with indexes plus one. */
    uint32_t *first = allocate(table->functions.count, sizeof *first);
    uint32_t *next = allocate(table->edges.count, sizeof *next);
    for (uint32_t i = table->edges.count; i-- > 0;) {
        uint32_t caller = table->edges.items[i].caller;
        if (caller != NO_NODE) {
            next[i] = first[caller];
            first[caller] = i + 1;
        }
    }
    for (uint32_t function = 0; function < table->functions.count; function++) {
        write_function(writer, function);
        for (uint32_t link = first[function]; link; link = next[link - 1])
            write_call(writer, link - 1);
    }
    free(first);
    free(next);
}

void export_callgrind(FILE *out, const struct export_request *request)
{
    struct thread tree = export_tree(request);
    struct writer writer = {
        .out = out, .profile = request->profile, .metrics = export_metrics(request)};
    writer.tables = function_tables_build(request->profile, &tree, &writer.metrics);
    writer.defined = allocate(request->profile->texts.count + 1, 1);
    write_header(&writer);
    write_sums(&writer, "summary:", &tree);
    write_body(&writer);
    write_sums(&writer, "\ntotals:", &tree);
    function_tables_free(writer.tables, writer.metrics.count);
    free(writer.metrics.items);
    free(writer.defined);
    thread_free(&tree);
}
