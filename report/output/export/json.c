/* The whole profile as JSON, a node to a line. */
#include "report/output/export/json.h"

#include "base/text.h"
#include "report/model/combine.h"
#include "report/model/coverage.h"
#include "report/model/endings.h"
#include "report/model/functions.h"
#include "report/model/locks.h"
#include "report/output/export/content.h"
#include "report/output/export/words.h"

#include <stdlib.h>

struct writer {
    struct json json;
    const struct profile *profile;
    const struct process *process;
    const struct thread *thread;
    bool has_times;
    uint32_t *ids;     /* For each node of the thread: its place in `nodes`, or NO_NODE. */
    uint32_t *by_name; /* From symbols_by_name. */
    uint32_t *places;  /* For each symbol: its place in a list of functions, plus one, or 0. */
};

static uint32_t id_of(const struct writer *writer, uint32_t node)
{
    return node == NO_NODE ? NO_NODE : writer->ids[node];
}

static void write_text(struct writer *writer, const char *key, text_id text)
{
    json_text(&writer->json, key, writer->profile, text);
}

static void write_base_name(struct writer *writer, const char *key, text_id path)
{
    json_string(&writer->json, key, path ? path_base(profile_text(writer->profile, path)) : NULL);
}

static void write_time(struct writer *writer, const char *key, uint64_t ns)
{
    json_unsigned_if(&writer->json, key, writer->has_times, ns);
}

static void write_symbol(struct writer *writer, const struct symbol *symbol)
{
    json_string(&writer->json, "kind", symbol_kind_word(symbol->kind));
    json_string(&writer->json, "name", profile_text(writer->profile, symbol->name));
    write_base_name(writer, "module", symbol->module);
    write_base_name(writer, "file", symbol->file);
    json_unsigned_if(&writer->json, "line", symbol->line != 0, symbol->line);
    write_text(writer, "module_path", symbol->module);
    write_text(writer, "file_path", symbol->file);
}

static void write_times(struct writer *writer, const struct node *node)
{
    write_time(writer, "wall_ns", node->wall_ns);
    write_time(writer, "cpu_ns", less_or_zero(node->wall_ns, node->wait_ns));
    write_time(writer, "wait_ns", node->wait_ns);
    write_time(writer, "self_wall_ns", node->self_wall_ns);
    write_time(writer, "self_cpu_ns", less_or_zero(node->self_wall_ns, node->self_wait_ns));
    write_time(writer, "self_wait_ns", node->self_wait_ns);
    write_time(writer, "timed_wall_ns", less_or_zero(node->wall_ns, node->untimed_wall_ns));
    bool has_extremes = writer->has_times && node->min_ns != NO_TIME;
    json_unsigned_if(&writer->json, "min_ns", has_extremes, node->min_ns);
    json_unsigned_if(&writer->json, "max_ns", has_extremes, node->max_ns);
    write_time(writer, "overhead_ns", node->overhead_ns);
}

static void write_amounts(struct writer *writer, const struct node *node, enum amount_kind kind)
{
    for (uint32_t link = node->amounts; link;) {
        const struct amount *amount = &writer->thread->amounts.items[link - 1];
        bool is_written =
            kind == AMOUNT_METRIC && process_records_metric(writer->process, amount->key);
        if (amount->kind == kind && !is_written)
            json_unsigned(&writer->json, profile_text(writer->profile, amount->key), amount->value);
        link = amount->next;
    }
}

static void write_metrics(struct writer *writer, uint32_t index)
{
    const struct node *node = &writer->thread->nodes.items[index];

    json_open_object(&writer->json, "metrics");
    ARRAY_EACH(key, writer->process->metrics)
        json_unsigned(&writer->json, profile_text(writer->profile, *key),
                      thread_amount(writer->thread, index, AMOUNT_METRIC, *key));
    write_amounts(writer, node, AMOUNT_METRIC);
    for (const struct metric_info *info = metric_table; info < metric_table + METRIC_IDS; info++) {
        uint64_t ns =
            info->percentile ? node_percentile(writer->thread, index, info->percentile) : NO_TIME;
        if (ns != NO_TIME)
            json_unsigned(&writer->json, info->name, ns);
    }
    json_close_object(&writer->json);
}

void json_records(struct json *json, const char *key, const struct profile *profile,
                  const struct thread *thread, const struct node *node)
{
    json_open_array(json, key);
    for (uint32_t link = node->records; link;) {
        const struct record *record = &thread->records.items[link - 1];
        json_open_object(json, NULL);
        json_text(json, "key", profile, record->key);
        json_string(json, "type", datum_type_word(record->value.type));
        json_datum(json, "value", profile, record->value);
        json_close_object(json);
        link = record->next;
    }
    json_close_array(json);
}

/* Written at the first of the file's amounts that is not 0. */
static void write_file(struct writer *writer, uint32_t index, const struct amount *amount)
{
    static const char *const keys[FILE_FIGURES] = {"calls", "wall_ns", "read_bytes", "write_bytes"};
    uint64_t figures[FILE_FIGURES];
    for (uint32_t i = 0; i < FILE_FIGURES; i++) {
        figures[i] = thread_amount(writer->thread, index, AMOUNT_FILE + i, amount->key);
        if (figures[i] && AMOUNT_FILE + i < amount->kind)
            return;
    }
    json_open_object(&writer->json, NULL);
    write_text(writer, "name", amount->key);
    for (uint32_t i = 0; i < FILE_FIGURES; i++)
        json_unsigned(&writer->json, keys[i], figures[i]);
    json_close_object(&writer->json);
}

static void write_files(struct writer *writer, uint32_t index)
{
    json_open_array(&writer->json, "files");
    for (uint32_t link = writer->thread->nodes.items[index].amounts; link;) {
        const struct amount *amount = &writer->thread->amounts.items[link - 1];
        if (amount->kind >= AMOUNT_FILE && amount->value)
            write_file(writer, index, amount);
        link = amount->next;
    }
    json_close_array(&writer->json);
}

static void write_node(struct writer *writer, uint32_t index)
{
    struct json *json = &writer->json;
    const struct node *node = &writer->thread->nodes.items[index];
    json_break_line(json);
    json_open_object(json, NULL);
    json_unsigned(json, "id", id_of(writer, index));
    json_unsigned_if(json, "parent", node->parent != NO_NODE, id_of(writer, node->parent));
    write_symbol(writer, &writer->profile->symbols.items[node->symbol]);
    json_datum(json, "tag", writer->profile, node_tag(node));
    json_unsigned(json, "calls", node->calls);
    json_unsigned(json, "timed_calls", node->timed_calls);
    json_bool(json, "calls_exact", !marks_of_calls(node->flags));
    json_unsigned(json, "samples", node->samples);
    json_bool(json, "estimated", node->flags & NODE_ANY_ESTIMATE);
    json_bool(json, "lower_bound", node->flags & NODE_LOWER_BOUND);
    write_times(writer, node);
    write_metrics(writer, index);
    json_open_object(json, "counters");
    write_amounts(writer, node, AMOUNT_COUNTER);
    json_close_object(json);
    json_records(json, "records", writer->profile, writer->thread, node);
    if (writer->profile->symbols.items[node->symbol].kind == SYMBOL_WRAPPED)
        write_files(writer, index);
    json_close_object(json);
}

static void write_line(struct writer *writer, const struct line_cost *line)
{
    struct json *json = &writer->json;
    json_break_line(json);
    json_open_object(json, NULL);
    json_unsigned(json, "node", id_of(writer, line->node));
    write_base_name(writer, "file", line->file);
    write_text(writer, "file_path", line->file);
    json_unsigned(json, "line", line->line);
    json_unsigned(json, "samples", line->samples);
    write_time(writer, "wall_ns", line->wall_ns);
    write_time(writer, "cpu_ns", less_or_zero(line->wall_ns, line->wait_ns));
    write_time(writer, "wait_ns", line->wait_ns);
    json_close_object(json);
}

static void write_lock(struct writer *writer, const struct lock_use *lock)
{
    struct json *json = &writer->json;
    json_break_line(json);
    json_open_object(json, NULL);
    json_unsigned_if(json, "node", lock->node != NO_NODE, id_of(writer, lock->node));
    json_string(json, "role", lock_use_role(writer->profile, lock));
    write_text(writer, "kind", lock->kind);
    write_text(writer, "name", lock->name);
    json_unsigned(json, "address", lock->address);
    json_unsigned(json, "contentions", lock->contentions);
    json_unsigned(json, "wait_ns", lock->wait_ns);
    json_close_object(json);
}

/* Scripts take each node for a call path, so the calls on no path are only in `functions`. */
static uint32_t number_nodes(struct writer *writer, const struct thread *thread)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        const struct symbol *symbol = &writer->profile->symbols.items[node->symbol];
        bool is_on_no_path =
            node->parent == NO_NODE
                ? symbol->kind == SYMBOL_MARKER &&
                      strcmp(profile_text(writer->profile, symbol->name), ANY_CALLER_NAME) == 0
                : writer->ids[node->parent] == NO_NODE;
        writer->ids[i] = is_on_no_path ? NO_NODE : count++;
    }
    return count;
}

static void write_thread(struct writer *writer, const struct thread *thread)
{
    struct json *json = &writer->json;
    writer->thread = thread;
    json_break_line(json);
    json_open_object(json, NULL);
    json_string(json, "kind", thread_kind_word(thread->kind));
    json_unsigned_if(json, "tid", thread->tid != 0, thread->tid);
    write_text(writer, "name", thread->name);
    json_unsigned(json, "merged", thread->merged);
    json_unsigned(json, "timeline_events", thread->events.count);
    json_open_array(json, "nodes");
    for (uint32_t i = 0; i < thread->nodes.count; i++)
        if (writer->ids[i] != NO_NODE)
            write_node(writer, i);
    json_close_array(json);
    json_open_array(json, "lines");
    ARRAY_EACH(line, thread->lines)
        write_line(writer, line);
    json_close_array(json);
    json_open_array(json, "locks");
    ARRAY_EACH(lock, thread->locks)
        write_lock(writer, lock);
    json_close_array(json);
    json_close_object(json);
}

static void write_texts(struct writer *writer, const char *key, const text_id *texts,
                        uint32_t count)
{
    json_open_array(&writer->json, key);
    for (uint32_t i = 0; i < count; i++)
        write_text(writer, NULL, texts[i]);
    json_close_array(&writer->json);
}

static void write_run_details(struct writer *writer, const struct process *process)
{
    struct json *json = &writer->json;
    json_open_object(json, "metadata");
    ARRAY_EACH(pair, process->metadata)
        write_text(writer, profile_text(writer->profile, pair->key), pair->value);
    json_close_object(json);
    json_open_object(json, "dropped");
    ARRAY_EACH(dropped, process->dropped)
        json_unsigned(json, profile_text(writer->profile, dropped->key), dropped->count);
    json_close_object(json);
    write_texts(writer, "warnings", process->warnings.items, process->warnings.count);
    write_texts(writer, "metrics", process->metrics.items, process->metrics.count);
    json_bool(json, "timeline", process->has_timeline);
    json_unsigned(json, "resets", process->resets);
    json_unsigned(json, "started_unix_ns", process->started_unix_ns);
    json_unsigned(json, "started_monotonic_ns", process->started_monotonic_ns);
    json_unsigned(json, "duration_ns", process->duration_ns);
    json_unsigned_if(json, "peak_rss_bytes", process->peak_rss_bytes != 0, process->peak_rss_bytes);
    bool knows_cpu = process_kernel_cpu_ns(process) != 0;
    json_unsigned_if(json, "user_ns", knows_cpu, process->user_ns);
    json_unsigned_if(json, "system_ns", knows_cpu, process->system_ns);
    json_unsigned_if(json, "uncovered_ns", process_has_coverage(process), process->uncovered_ns);
    bool has_hook_cost = process->hook_inside_ps || process->hook_outside_ps;
    json_unsigned_if(json, "hook_inside_ps", has_hook_cost, process->hook_inside_ps);
    json_unsigned_if(json, "hook_outside_ps", has_hook_cost, process->hook_outside_ps);
}

/* Each instrumented function's calls on all paths and threads, in order of first appearance. */
static void write_functions(struct writer *writer, const struct process *process)
{
    ARRAY(struct function) functions = {0};
    ARRAY_EACH(thread, process->threads) {
        ARRAY_EACH(node, thread->nodes) {
            uint32_t symbol = writer->by_name[node->symbol];
            if (writer->profile->symbols.items[node->symbol].kind != SYMBOL_FUNCTION)
                continue;
            if (!writer->places[symbol]) {
                ARRAY_ADD(functions)->symbol = symbol;
                writer->places[symbol] = functions.count;
            }
            function_add_calls(&functions.items[writer->places[symbol] - 1], node);
        }
    }
    struct json *json = &writer->json;
    json_open_array(json, "functions");
    ARRAY_EACH(function, functions) {
        const struct symbol *symbol = &writer->profile->symbols.items[function->symbol];
        writer->places[function->symbol] = 0;
        json_break_line(json);
        json_open_object(json, NULL);
        json_string(json, "name", profile_text(writer->profile, symbol->name));
        write_base_name(writer, "file", symbol->file);
        json_unsigned(json, "calls", function->calls);
        json_bool(json, "calls_exact", !marks_of_calls(function->flags));
        json_close_object(json);
    }
    json_close_array(json);
    free(functions.items);
}

static void write_process(struct writer *writer, const struct process *process)
{
    struct json *json = &writer->json;
    writer->process = process;
    writer->has_times = process_has_times(process);
    json_break_line(json);
    json_open_object(json, NULL);
    json_unsigned(json, "pid", process->pid);
    write_text(writer, "run", process->run);
    write_text(writer, "host", process->host);
    json_unsigned_if(json, "rank", process->rank >= 0, (uint64_t)process->rank);
    write_texts(writer, "command", process->command.items, process->command.count);
    json_string(json, "mode", mode_word(process->mode));
    json_string(json, "sample", sample_word(process->sample));
    json_bool(json, "complete", process->complete);
    json_string(json, "ending", ending_word(process));
    bool has_code = process->end_code >= 0, is_signal = process->ending == ENDING_SIGNAL;
    json_unsigned_if(json, "exit_status", has_code && !is_signal, (uint64_t)process->end_code);
    json_unsigned_if(json, "signal", has_code && is_signal, (uint64_t)process->end_code);
    write_run_details(writer, process);
    write_functions(writer, process);
    json_open_array(json, "threads");
    ARRAY_EACH(thread, process->threads) {
        writer->ids = allocate(thread->nodes.count, sizeof *writer->ids);
        if (number_nodes(writer, thread) || !thread->nodes.count || thread->events.count)
            write_thread(writer, thread);
        free(writer->ids);
    }
    json_close_array(json);
    json_close_object(json);
}

void export_json(FILE *out, const struct export_request *request)
{
    struct writer writer = {.json.out = out,
                            .profile = request->profile,
                            .by_name = symbols_by_name(request->profile),
                            .places = allocate(request->profile->symbols.count, sizeof(uint32_t))};
    json_open_object(&writer.json, NULL);
    json_string(&writer.json, "format", "treeprof");
    json_unsigned(&writer.json, "version", 1);
    json_open_array(&writer.json, "processes");
    ARRAY_EACH(process, request->profile->processes)
        write_process(&writer, process);
    json_close_array(&writer.json);
    json_close_object(&writer.json);
    put(out, "\n");
    free(writer.by_name);
    free(writer.places);
}
