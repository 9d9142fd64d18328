#include "report/output/text/traces.h"

#include "base/text.h"
#include "base/units.h"
#include "report/model/names.h"
#include "report/output/text/trace_tree.h"

#include <stdlib.h>

enum {
    TRACES_IN_SUMMARY = 3
};

struct trace {
    const struct process *process;
    const struct thread *thread;
    const struct event *root;
};

struct census {
    ARRAY(struct trace) traces; /* Slowest first. */
    uint64_t calls, other_events, tracks;
    bool has_timeline;
};

static int slowest_first(const void *left, const void *right)
{
    const struct event *a = ((const struct trace *)left)->root;
    const struct event *b = ((const struct trace *)right)->root;
    if (a->wall_ns != b->wall_ns)
        return a->wall_ns > b->wall_ns ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void count_thread(struct census *census, const struct process *process,
                         const struct thread *thread)
{
    census->tracks += thread->events.count > 0;
    ARRAY_EACH(event, thread->events) {
        bool is_call = event->kind == EVENT_CALL;
        census->calls += is_call;
        census->other_events += !is_call;
        if (is_call && (event->flags & EVENT_TRACE))
            *ARRAY_ADD(census->traces) = (struct trace){process, thread, event};
    }
}

static struct census take_census(const struct profile *profile)
{
    struct census census = {0};
    ARRAY_EACH(process, profile->processes) {
        census.has_timeline |= process->has_timeline;
        ARRAY_EACH(thread, process->threads)
            count_thread(&census, process, thread);
    }
    if (census.traces.count)
        qsort(census.traces.items, census.traces.count, sizeof(struct trace), slowest_first);
    return census;
}

static uint32_t root_index(const struct trace *trace)
{
    return (uint32_t)(trace->root - trace->thread->events.items);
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
    uint32_t end = call_events_end(thread, root_index(trace));
    for (uint32_t i = root_index(trace); i < end; i++) {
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

static void print_list(FILE *out, const struct profile *profile, const struct trace *traces,
                       uint32_t count, unsigned width)
{
    fprintf(out, "%6s %9s %9s %9s %9s %9s  %s\n", "trace", "wall", "cpu", "wait", "calls", "start",
            "name");
    for (uint32_t i = 0; i < count; i++) {
        const struct trace *trace = &traces[i];
        const struct event *root = trace->root;
        char *label = call_label(profile, trace->thread, root_index(trace));
        char *owner = owner_label(profile, trace);
        char *line = format_text(
            "%6u %9s %9s %9s %9s %9s  %s%s  on %s", i + 1, figure_time(root->wall_ns).text,
            figure_time(root->cpu_ns).text, figure_time(root->wall_ns - root->cpu_ns).text,
            figure_count(count_calls(profile, trace)).text, started(trace).text, label,
            root->flags & EVENT_UNFINISHED ? "  (unfinished)" : "", owner);
        if (width)
            text_fit(line, width);
        fprintf(out, "%s\n", line);
        free(label);
        free(owner);
        free(line);
    }
}

static void print_slowest(FILE *out, const struct profile *profile, const struct census *census,
                          uint32_t limit, unsigned width)
{
    uint32_t count = census->traces.count, shown = limit && limit < count ? limit : count;
    print_list(out, profile, census->traces.items, shown, width);
    if (shown < count)
        fprintf(out, "and %s more (--limit 0)\n", figure_count(count - shown).text);
}

static void print_one(FILE *out, const struct profile *profile, const struct census *census,
                      uint32_t which, unsigned width)
{
    const struct trace *trace = &census->traces.items[which - 1];
    char *owner = owner_label(profile, trace);
    fprintf(out, "Trace %u of %s, on %s, %s into the run\n", which,
            figure_count(census->traces.count).text, owner, started(trace).text);
    free(owner);
    trace_tree_print(out, profile, trace->thread, root_index(trace), width);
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

bool traces_print(FILE *out, const struct profile *profile, uint32_t which, uint32_t limit,
                  unsigned width, struct error *error)
{
    struct census census = take_census(profile);
    uint32_t count = census.traces.count;
    if (count == 0)
        fail(error, "the profile has no traces: %s", why_no_traces(profile));
    else if (which > count)
        fail(error, "there is no trace %u: the profile has %u", which, count);
    else if (which > 0)
        print_one(out, profile, &census, which, width);
    else
        print_slowest(out, profile, &census, limit, width);
    free(census.traces.items);
    return count > 0 && which <= count;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void timeline_print_summary(FILE *out, const struct profile *profile, unsigned width)
{
    struct census census = take_census(profile);
    uint32_t count = census.traces.count;
    if (census.has_timeline)
        fprintf(out,
                "Timeline: %s call%s and %s other event%s on %s track%s "
                "(treeprof export --format perfetto)\n",
                figure_count(census.calls).text, plural(census.calls),
                figure_count(census.other_events).text, plural(census.other_events),
                figure_count(census.tracks).text, plural(census.tracks));
    if (count) {
        fprintf(out, "%s trace%s, slowest first (treeprof report --view traces, --show-trace 1):\n",
                figure_count(count).text, plural(count));
        print_list(out, profile, census.traces.items,
                   count < TRACES_IN_SUMMARY ? count : TRACES_IN_SUMMARY, width);
    }
    free(census.traces.items);
}
