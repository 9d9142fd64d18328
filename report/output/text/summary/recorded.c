/* A sentence on each thing that was recorded besides times, where no view of its own has one. */
#include "base/text.h"
#include "report/output/text/summary/parts.h"
#include "report/output/text/traces.h"

#include <stdlib.h>

enum {
    MOST_COUNTS = 5
};

#define WEIGHT_SOLE_PURPOSE 1.1 /* Who records this is not after the times. */

/* The function whose own code has most of a metric, as `62% in parse`. Free it. */
static char *describe_largest(const struct summary *summary, const struct metric *metric)
{
    const struct thread *tree = summary->tree;
    uint64_t *sums = allocate(summary->view->profile->symbols.count, sizeof *sums);
    uint32_t largest = 0;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint64_t value = metric_self(metric, tree, i);
        if (!value)
            continue;
        uint32_t symbol = tree->nodes.items[summary_own_node(summary, tree, i)].symbol;
        sums[symbol] = add_saturating(sums[symbol], value);
        largest = sums[symbol] > sums[largest] ? symbol : largest;
    }
    char *name = summary_name(summary, largest);
    char *text =
        format_text("%s in %s", figure_percent(sums[largest], metric_sum(metric, tree)).text, name);
    free(name);
    free(sums);
    return text;
}

/* As `3.00 MiB (62% in parse)`. Free it. */
static char *describe_sum(struct summary *summary, const struct metric *metric)
{
    uint64_t sum = metric_sum(metric, summary->tree);
    struct figure figure =
        view_marked(summary->view, marks_of_self(metric, summary->view->whole_flags),
                    figure_of(metric->unit, sum));
    if (!sum)
        return copy_text(figure.text);
    char *largest = describe_largest(summary, metric);
    char *text = format_text("%s (%s)", figure.text, largest);
    free(largest);
    return text;
}

void summarise_heap(struct summary *summary)
{
    const struct metric *const *recorded = summary->view->recorded;
    if (!recorded[METRIC_PEAK_BYTES] || !recorded[METRIC_LIVE_BYTES])
        return;
    char *peak = describe_sum(summary, recorded[METRIC_PEAK_BYTES]);
    char *live = describe_sum(summary, recorded[METRIC_LIVE_BYTES]);
    summary_say(summary, "Heap at %s: %s. %s: %s.",
                summary->view->profile->processes.count > 1 ? "the processes' peaks" : "its peak",
                peak, heap_words_for_live(summary->view->profile), live);
    summary_suggest(summary, WEIGHT_SOLE_PURPOSE, "see what held the heap, and what leaked",
                    "--view heap");
    free(peak);
    free(live);
}

void summarise_traces(struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    trace_list traces = traces_of(profile);
    bool has_timeline = false;
    ARRAY_EACH(process, profile->processes)
        has_timeline |= process->has_timeline;
    if (traces.count) {
        const struct trace *slowest = traces.items;
        char *name = node_label(profile, &slowest->thread->nodes.items[slowest->root->node],
                                summary->view->name_style);
        summary_say(summary, "Traces: %s kept. The slowest, %s, took %s, of which it waited %s.",
                    figure_count(traces.count).text, name, figure_time(slowest->root->wall_ns).text,
                    figure_time(less_or_zero(slowest->root->wall_ns, slowest->root->cpu_ns)).text);
        summary_suggest(summary, WEIGHT_SOLE_PURPOSE, "see the slowest trace", "--show-trace 1");
        free(name);
    } else if (has_timeline) {
        summary_say(summary,
                    "Timeline: treeprof export --format perfetto shows the calls in time order.");
    }
    free(traces.items);
}

/* Those that the heading or another sentence has, or that only break down another figure. */
static bool is_said_elsewhere(const struct summary *summary, const struct metric *metric)
{
    static const enum metric_id said[] = {
        METRIC_SWITCHES_VOLUNTARY, METRIC_SWITCHES_INVOLUNTARY, METRIC_LOCK_CONTENTIONS,
        METRIC_IO_READ_BYTES,      METRIC_IO_WRITE_BYTES,       METRIC_TEMPORARY_COUNT,
        METRIC_SYSTEM_NS,          METRIC_BARRIER_NS,           METRIC_MPI_NS,
        METRIC_MPI_BYTES};
    const struct metric_info *info = metric_info(metric->name);
    for (size_t i = 0; i < COUNT_OF(said); i++)
        if (summary->view->recorded[said[i]] == metric)
            return true;
    return info->wait_part || info->is_level;
}

static void say_sums(struct summary *summary, enum metric_kind kind, const char *title)
{
    char *text = NULL;
    uint32_t count = 0;
    ARRAY_EACH(metric, summary->view->available) {
        if (metric->kind != kind ||
            (kind == METRIC_RECORDED && is_said_elsewhere(summary, metric)) ||
            !metric_sum(metric, summary->tree) || count++ >= MOST_COUNTS)
            continue;
        char *sum = describe_sum(summary, metric);
        char *longer =
            format_text("%s%s%s %s", text ? text : "", text ? ", " : "", metric->name, sum);
        free(sum);
        free(text);
        text = longer;
    }
    if (count > MOST_COUNTS)
        summary_say(summary, "%s: %s, and %u more.", title, text, count - MOST_COUNTS);
    else if (count)
        summary_say(summary, "%s: %s.", title, text);
    free(text);
}

/* Of the path that has the most time among those that were called often. */
static void say_latency(struct summary *summary)
{
    enum {
        ENOUGH_CALLS = 10
    };
    const struct thread *tree = summary->tree;
    uint32_t chosen = NO_NODE;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        if (node->calls >= ENOUGH_CALLS &&
            (chosen == NO_NODE || node->wall_ns > tree->nodes.items[chosen].wall_ns) &&
            node_percentile(tree, i, 99) != NO_TIME)
            chosen = i;
    }
    if (chosen == NO_NODE)
        return;
    char *name = summary_name(summary, tree->nodes.items[chosen].symbol);
    summary_say(summary, "Latency of %s, on its heaviest path: p50 %s, p99 %s.", name,
                figure_time(node_percentile(tree, chosen, 50)).text,
                figure_time(node_percentile(tree, chosen, 99)).text);
    free(name);
}

static void say_scheduling(struct summary *summary)
{
    const struct metric *const *recorded = summary->view->recorded;
    if (recorded[METRIC_QUEUE_NS] && recorded[METRIC_SWITCHES_VOLUNTARY] &&
        recorded[METRIC_SWITCHES_INVOLUNTARY])
        summary_say(
            summary, "Scheduler: %s in the run queue; switches: %s forced, %s voluntary.",
            figure_time(metric_sum(recorded[METRIC_QUEUE_NS], summary->tree)).text,
            figure_count(metric_sum(recorded[METRIC_SWITCHES_INVOLUNTARY], summary->tree)).text,
            figure_count(metric_sum(recorded[METRIC_SWITCHES_VOLUNTARY], summary->tree)).text);
}

void summarise_counts(struct summary *summary)
{
    say_scheduling(summary);
    say_sums(summary, METRIC_COUNTER, "Counters");
    say_sums(summary, METRIC_RECORDED, "Metrics");
    say_latency(summary);
}

/* Ranks that wait for one another have the same wall time, so their CPU time tells more. */
void summarise_ranks(struct summary *summary)
{
    const struct view *view = summary->view;
    struct spread spread = ranks_spread(view->profile, &summary->metric);
    uint64_t mean = spread_mean(&spread);
    if (spread.ranks < 2 || !mean)
        return;
    enum unit unit = summary->metric.unit;
    const struct process *slowest = view->profile->processes.items;
    while (slowest->rank != spread.slowest)
        slowest++;
    summary_say(summary, "%s ranks, %s of each: min %s, mean %s, max %s (rank %d on %s).",
                figure_count(spread.ranks).text, summary->metric.name,
                figure_of(unit, spread.min).text, figure_of(unit, mean).text,
                figure_of(unit, spread.max).text, (int)spread.slowest,
                profile_text(view->profile, slowest->host));
    summary_suggest(summary, 1 - (double)mean / (double)spread.max, "see where the ranks differ",
                    summary->metric.kind == METRIC_CPU ? "--metric cpu" : "--view ranks");
}
