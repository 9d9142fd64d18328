#include "report/output/text/traces.h"

#include "report/output/text/trace_traits.h"
#include "report/output/text/trace_tree.h"

#include <stdlib.h>

enum {
    TRACES_IN_SUMMARY = 3
};

static int slowest_first(const void *left, const void *right)
{
    const struct event *a = ((const struct trace *)left)->root;
    const struct event *b = ((const struct trace *)right)->root;
    if (a->wall_ns != b->wall_ns)
        return a->wall_ns > b->wall_ns ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

trace_list traces_of(const struct profile *profile)
{
    trace_list traces = {0};
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            ARRAY_EACH(event, thread->events)
                if (event->kind == EVENT_CALL && (event->flags & EVENT_TRACE))
                    *ARRAY_ADD(traces) = (struct trace){process, thread, event};
    if (traces.count)
        qsort(traces.items, traces.count, sizeof *traces.items, slowest_first);
    return traces;
}

static struct figure started(const struct trace *trace)
{
    uint64_t at = trace->root->start_ns, origin = trace->process->started_monotonic_ns;
    return figure_time(at > origin ? at - origin : 0);
}

/* A wait is on the timeline as a call of a marker, but is none. */
static uint64_t count_calls(const struct profile *profile, const struct trace *trace)
{
    const struct thread *thread = trace->thread;
    uint64_t calls = 0;
    uint32_t end = call_events_end(thread, trace_root_index(trace));
    for (uint32_t i = trace_root_index(trace); i < end; i++) {
        const struct event *event = &thread->events.items[i];
        calls +=
            event->kind == EVENT_CALL &&
            profile->symbols.items[thread->nodes.items[event->node].symbol].kind != SYMBOL_MARKER;
    }
    return calls;
}

/* Free it. */
static char *owner_label(const struct profile *profile, const struct trace *trace)
{
    char *thread = thread_label(profile, trace->thread, NAME_PRINTABLE);
    if (profile->processes.count == 1)
        return thread;
    char *process = process_label(profile, trace->process, NAME_PRINTABLE);
    char *both = format_text("%s of %s", thread, process);
    free(thread);
    free(process);
    return both;
}

static void add_trace(struct trace_traits *traits, struct table *table, const struct trace *trace)
{
    const struct profile *profile = traits->view->profile;
    const struct event *root = trace->root;
    char *label = trace_telling_label(traits, trace);
    char *name = format_text("%s%s", label, root->flags & EVENT_UNFINISHED ? "  (unfinished)" : "");
    char *owner = owner_label(profile, trace);
    char *where = format_text("on %s", owner);
    char *callee = trace_telling_callee(traits, trace);
    table_row(table, 0, NULL);
    char number[16];
    snprintf(number, sizeof number, "%u", table->rows.count);
    table_cell(table, "trace", COLUMN_FIGURE, NEED_ALWAYS, number);
    table_cell(table, "wall", COLUMN_FIGURE, NEED_ALWAYS, figure_time(root->wall_ns).text);
    table_cell(table, "cpu", COLUMN_FIGURE, NEED_USUAL, figure_time(root->cpu_ns).text);
    table_cell(table, "wait", COLUMN_FIGURE, NEED_EXTRA,
               figure_time(root->wall_ns - root->cpu_ns).text);
    table_cell(table, "calls", COLUMN_FIGURE, NEED_EXTRA,
               figure_count(count_calls(profile, trace)).text);
    table_cell(table, "start", COLUMN_FIGURE, NEED_EXTRA, started(trace).text);
    table_cell(table, "name", COLUMN_NAME, NEED_ALWAYS, name);
    table_cell(table, "thread", COLUMN_TEXT, NEED_LEAST, where);
    table_cell(table, "callee", COLUMN_TEXT, NEED_ALWAYS, callee);
    free(label);
    free(name);
    free(owner);
    free(where);
    free(callee);
}

void view_trace_list(struct view *view, const trace_list *traces, uint32_t count)
{
    struct trace_traits traits = trace_traits_count(view, traces);
    struct table table = {0};
    for (uint32_t i = 0; i < count && i < traces->count; i++)
        add_trace(&traits, &table, &traces->items[i]);
    trace_traits_free(&traits);
    view_print_table(view, &table);
}

void view_one_trace(struct view *view, const trace_list *traces, uint32_t which)
{
    const struct trace *trace = &traces->items[which - 1];
    char *owner = owner_label(view->profile, trace);
    view_print(view, "Trace %u of %s, on %s, %s into the run", which,
               figure_count(traces->count).text, owner, started(trace).text);
    free(owner);
    struct table table =
        trace_tree_table(view->profile, trace->thread, trace_root_index(trace), view->name_style);
    view_print_table(view, &table);
}

/* It is most often a --trace name that matched nothing, and its warning has the nearest names. */
static const char *why_no_traces(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(warning, process->warnings) {
            if (strncmp(profile_text(profile, *warning), "--trace ", strlen("--trace ")) == 0)
                return profile_text(profile, *warning);
        }
    }
    ARRAY_EACH(process, profile->processes)
        if (process->has_timeline)
            return "record it with --trace NAME, and use no filter that leaves NAME out";
    return "record it with --trace NAME";
}

bool view_traces(struct view *view, struct error *error)
{
    trace_list traces = traces_of(view->profile);
    uint32_t count = traces.count, limit = view->options->limit;
    uint32_t which = view->options->trace == NO_LIMIT ? 0 : view->options->trace;
    if (count == 0) {
        fail(error, "the profile has no traces: %s", why_no_traces(view->profile));
    } else if (which > count) {
        fail(error, "there is no trace %u: the profile has %u", which, count);
    } else if (which > 0) {
        view_one_trace(view, &traces, which);
    } else {
        view_trace_list(view, &traces, limit ? limit : count);
        if (limit && limit < count)
            view_print(view, "and %s more (--limit 0)", figure_count(count - limit).text);
    }
    free(traces.items);
    return count > 0 && which <= count;
}

static void print_timeline_size(const struct view *view)
{
    uint64_t calls = 0, events = 0, tracks = 0;
    bool has_timeline = false;
    ARRAY_EACH(process, view->profile->processes) {
        has_timeline |= process->has_timeline;
        ARRAY_EACH(thread, process->threads) {
            tracks += thread->events.count > 0;
            events += thread->events.count;
            ARRAY_EACH(event, thread->events)
                calls += event->kind == EVENT_CALL;
        }
    }
    if (has_timeline)
        view_print(view,
                   "Timeline: %s call%s and %s other event%s on %s track%s "
                   "(treeprof export --format perfetto)",
                   figure_count(calls).text, plural(calls), figure_count(events - calls).text,
                   plural(events - calls), figure_count(tracks).text, plural(tracks));
}

void view_timeline_summary(struct view *view)
{
    print_timeline_size(view);
    trace_list traces = traces_of(view->profile);
    if (traces.count) {
        view_print(view,
                   "%s trace%s, slowest first (treeprof report --view traces, --show-trace 1):",
                   figure_count(traces.count).text, plural(traces.count));
        view_trace_list(view, &traces, TRACES_IN_SUMMARY);
    }
    free(traces.items);
}
