/* CSV: a row for each node, or for each event of the timeline. */
#include "base/text.h"
#include "report/output/export/arguments.h"
#include "report/output/export/content.h"
#include "report/output/export/json.h"
#include "report/output/export/timeline.h"
#include "report/output/export/words.h"

#include <stdlib.h>

/* Every row starts with the pid, so each of these writes a comma and then its cell. */

static void cell_number_if(FILE *out, bool known, uint64_t value)
{
    putc_unlocked(',', out);
    if (known)
        put_unsigned(out, value);
}

static void cell_number(FILE *out, uint64_t value)
{
    cell_number_if(out, true, value);
}

static void cell_word(FILE *out, const char *word)
{
    putc_unlocked(',', out);
    put(out, word);
}

/* Spreadsheets run such a cell even in quotes, and some skip white space first. */
static bool looks_like_formula(const char *text)
{
    while (*text && (unsigned char)*text <= ' ')
        text++;
    return *text && strchr("=+-@", *text);
}

static void cell_text(FILE *out, const char *text)
{
    putc_unlocked(',', out);
    if (!*text)
        return;
    put(out, looks_like_formula(text) ? "\"'" : "\"");
    put_escaped(out, SYNTAX_CSV, text);
    putc_unlocked('"', out);
}

static void cell_datum(FILE *out, const struct profile *profile, struct datum datum)
{
    char *text = datum_exact_text(profile, datum);
    if (datum.type == DATUM_STRING || datum.type == DATUM_BYTES || strpbrk(text, "in"))
        cell_text(out, text); /* With inf and nan. */
    else
        cell_word(out, text);
    free(text);
}

/* A cell that holds JSON. */
struct json_cell {
    struct json json;
    char *text;
    size_t length;
};

static void json_cell_open(struct json_cell *cell)
{
    *cell = (struct json_cell){0};
    cell->json.out = text_stream_open(&cell->text, &cell->length);
}

static void json_cell_write(FILE *out, struct json_cell *cell)
{
    if (fclose(cell->json.out) != 0)
        memory_exhausted();
    cell_text(out, cell->text);
    free(cell->text);
}

#define OWNER_COLUMNS "pid,host,rank,tid,thread,id,parent,depth"

static void start_row(FILE *out, const struct profile *profile, const struct process *process,
                      const struct thread *thread)
{
    put_unsigned(out, process->pid);
    cell_text(out, profile_text(profile, process->host));
    cell_number_if(out, process->rank >= 0, (uint64_t)process->rank);
    cell_number_if(out, thread->tid != 0, thread->tid);
    cell_text(out, profile_text(profile, thread->name));
}

static void write_place(FILE *out, uint32_t index, uint32_t parent, uint32_t depth)
{
    cell_number(out, index);
    cell_number_if(out, parent != NO_NODE, parent);
    cell_number(out, depth);
}

static void write_identity(FILE *out, const struct profile *profile, const struct node *node)
{
    const struct symbol *symbol = &profile->symbols.items[node->symbol];
    cell_word(out, symbol_kind_word(symbol->kind));
    cell_text(out, profile_text(profile, symbol->name));
    cell_datum(out, profile, node_tag(node));
    cell_text(out, profile_text(profile, symbol->module));
    cell_text(out, profile_text(profile, symbol->file));
    cell_number_if(out, symbol->line != 0, symbol->line);
}

static void write_figures(FILE *out, const struct node *node, bool has_times)
{
    cell_number(out, node->calls);
    cell_number(out, node->timed_calls);
    cell_word(out, marks_of_calls(node->flags) ? "false" : "true");
    cell_number(out, node->samples);
    cell_word(out, node->flags & NODE_ANY_ESTIMATE ? "true" : "false");
    cell_word(out, node->flags & NODE_LOWER_BOUND ? "true" : "false");
    cell_number_if(out, has_times, node->wall_ns);
    cell_number_if(out, has_times, less_or_zero(node->wall_ns, node->wait_ns));
    cell_number_if(out, has_times, node->wait_ns);
    cell_number_if(out, has_times, node->self_wall_ns);
    cell_number_if(out, has_times, less_or_zero(node->self_wall_ns, node->self_wait_ns));
    cell_number_if(out, has_times, node->self_wait_ns);
    cell_number_if(out, has_times && node->min_ns != NO_TIME, node->min_ns);
    cell_number_if(out, has_times && node->min_ns != NO_TIME, node->max_ns);
    cell_number_if(out, has_times, node->overhead_ns);
}

static bool is_extra(const struct metric *metric)
{
    return metric->kind == METRIC_RECORDED || metric->kind == METRIC_COUNTER ||
           metric->kind == METRIC_PERCENTILE;
}

static void write_extra(FILE *out, const struct metric *metric, const struct process *process,
                        const struct thread *thread, uint32_t node)
{
    if (metric->kind == METRIC_PERCENTILE) {
        uint64_t ns = node_percentile(thread, node, metric->percent);
        cell_number_if(out, ns != NO_TIME, ns);
        return;
    }
    uint64_t value = metric_self(metric, thread, node);
    cell_number_if(out,
                   value || metric->kind == METRIC_COUNTER ||
                       process_records_metric(process, metric->key),
                   value);
}

static void write_records(FILE *out, const struct profile *profile, const struct thread *thread,
                          const struct node *node)
{
    if (!node->records) {
        cell_word(out, "");
        return;
    }
    struct json_cell cell;
    json_cell_open(&cell);
    json_records(&cell.json, NULL, profile, thread, node);
    json_cell_write(out, &cell);
}

static void write_nodes(FILE *out, const struct profile *profile, const metric_list *metrics,
                        const struct process *process, const struct thread *thread)
{
    uint32_t *depths = allocate(thread->nodes.count, sizeof *depths);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        depths[i] = node->parent == NO_NODE ? 0 : depths[node->parent] + 1;
        start_row(out, profile, process, thread);
        write_place(out, i, node->parent, depths[i]);
        write_identity(out, profile, node);
        write_figures(out, node, process_has_times(process));
        write_records(out, profile, thread, node);
        ARRAY_EACH(metric, *metrics)
            if (is_extra(metric))
                write_extra(out, metric, process, thread, i);
        putc_unlocked('\n', out);
    }
    free(depths);
}

void export_csv(FILE *out, const struct export_request *request)
{
    metric_list metrics = metrics_available(request->profile);
    put(out, OWNER_COLUMNS ",kind,name,tag,module,file,line,calls,timed_calls,calls_exact,samples,"
                           "estimated,lower_bound,wall_ns,cpu_ns,wait_ns,self_wall_ns,self_cpu_ns,"
                           "self_wait_ns,min_ns,max_ns,overhead_ns,records");
    ARRAY_EACH(metric, metrics) {
        char *title =
            format_text("%s%s", metric->kind == METRIC_COUNTER ? "counter:" : "", metric->name);
        if (is_extra(metric))
            cell_text(out, title);
        free(title);
    }
    putc_unlocked('\n', out);
    ARRAY_EACH(process, request->profile->processes)
        ARRAY_EACH(thread, process->threads)
            write_nodes(out, request->profile, &metrics, process, thread);
    free(metrics.items);
}

static void write_event(FILE *out, const struct track *track, const struct timeline_step *step,
                        struct arguments *arguments)
{
    const struct profile *profile = arguments->profile;
    const struct event *event = step->event;
    bool is_call = event->kind == EVENT_CALL;
    arguments_read(arguments, step->index);
    start_row(out, profile, track->process, track->thread);
    write_place(out, step->index, event->parent, step->depth);
    cell_word(out, event_kind_word(event->kind));
    cell_text(out, arguments->name);
    cell_text(out, arguments->category);
    cell_number(out, track_time(track, step->at_ns));
    cell_number_if(out, is_call, event->wall_ns);
    cell_number_if(out, is_call, event->cpu_ns);
    cell_number_if(out, is_call, less_or_zero(event->wall_ns, event->cpu_ns));
    if (event->kind == EVENT_GAUGE || event->kind == EVENT_FLOW)
        cell_datum(out, profile, event_value(event));
    else
        cell_word(out, "");
    cell_text(out, profile_text(profile, event->unit));
    if (arguments->list.count) {
        struct json_cell cell;
        json_cell_open(&cell);
        json_arguments(&cell.json, NULL, arguments);
        json_cell_write(out, &cell);
    } else {
        cell_word(out, "");
    }
    putc_unlocked('\n', out);
}

void export_csv_in_time_order(FILE *out, const struct export_request *request)
{
    struct timeline timeline = timeline_build(request->profile);
    struct arguments arguments;
    arguments_open(&arguments, request->profile);
    put(out,
        OWNER_COLUMNS ",kind,name,category,start_ns,wall_ns,cpu_ns,wait_ns,value,unit,arguments\n");
    ARRAY_EACH(track, timeline.tracks) {
        arguments_select(&arguments, track->thread);
        struct timeline_walk walk = timeline_walk_thread(track->thread);
        for (struct timeline_step step; timeline_next(&walk, &step);)
            if (step.kind != STEP_CLOSE && step.event->kind != EVENT_RECORD)
                write_event(out, track, &step, &arguments);
    }
    arguments_close(&arguments);
    timeline_free(&timeline);
}
