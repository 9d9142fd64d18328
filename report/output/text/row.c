#include "report/output/text/row.h"

#include <stdlib.h>

static struct figure marked(struct view *view, const struct metric *metric, uint64_t value,
                            unsigned marks)
{
    return view_marked(view, marks, figure_of(metric->unit, value));
}

struct figure figure_total(struct view *view, uint64_t value, uint32_t flags)
{
    return marked(view, &view->metric, value,
                  marks_of_total(&view->metric, flags, view->whole_flags));
}

struct figure figure_self(struct view *view, uint64_t value, uint32_t flags)
{
    return marked(view, &view->metric, value, marks_of_self(&view->metric, flags));
}

struct figure figure_calls(struct view *view, uint64_t calls, uint32_t flags)
{
    if (!calls && (!view->has_calls || (flags & (NODE_ESTIMATED | NODE_CALLS_SHORT))))
        return (struct figure){""}; /* Known from samples alone: nobody counted. */
    return view_marked(view, marks_of_calls(flags), figure_count(calls));
}

static const struct node *node_at(struct place place)
{
    return &place.thread->nodes.items[place.node];
}

static unsigned hook_mark(const struct view *view, struct place place)
{
    if (!place.thread)
        return 0;
    uint64_t time = metric_self(&view->metric, place.thread, place.node);
    const struct node *node = node_at(place);
    return marks_of_hooks(&view->metric, time, node->self_wall_ns - node->self_wait_ns,
                          node->overhead_ns);
}

static void add_figure(struct table *table, const char *title, enum column_need need,
                       struct figure figure)
{
    table_cell(table, title, COLUMN_FIGURE, need, figure.text);
}

static void add_shares(struct view *view, struct table *table, const struct row *row)
{
    const struct metric *metric = &view->metric;
    struct figure total = {""};
    struct figure self = {""};
    struct figure total_share = {""};
    if (!row->lacks_total && !row->is_self_only) {
        unsigned hooks = row->is_list ? 0 : hook_mark(view, row->detail);
        total = marked(view, metric, row->total,
                       marks_of_total(metric, row->flags, view->whole_flags) | hooks);
        total_share = figure_percent(row->total, row->whole);
    }
    if (!row->lacks_self)
        self = marked(view, metric, row->self,
                      marks_of_self(metric, row->flags) | hook_mark(view, row->own));
    const char *self_title = metric->kind == METRIC_CALLS ? "calls" : "self";
    if (row->is_list) {
        add_figure(table, "%", NEED_ALWAYS, figure_percent(row->self, row->whole));
        add_figure(table, self_title, NEED_ALWAYS, self);
    }
    if (row->is_self_only)
        return;
    add_figure(table, row->is_list ? "total %" : "%", row->is_list ? NEED_LEAST : NEED_ALWAYS,
               total_share);
    add_figure(table, "total", NEED_ALWAYS, total);
    if (!row->is_list)
        add_figure(table, self_title, NEED_ALWAYS, self);
}

static void add_detail(struct view *view, struct table *table, const struct row *row,
                       const struct metric *metric, const char *name)
{
    uint64_t value = metric_self(metric, row->detail.thread, row->detail.node);
    unsigned marks = row->is_list ? marks_of_self(metric, row->flags)
                                  : marks_of_total(metric, row->flags, view->whole_flags);
    bool is_time = metric->kind <= METRIC_WAIT;
    char *title = format_text("%s%s", row->is_list && is_time ? "self " : "", name);
    add_figure(table, title, is_time ? NEED_USUAL : NEED_EXTRA,
               value ? marked(view, metric, value, marks) : (struct figure){"0"});
    free(title);
}

static void add_wait_split(struct view *view, struct table *table, const struct row *row)
{
    uint64_t other = node_at(row->detail)->self_wait_ns;
    bool any = false;
    for (enum metric_id id = 0; id < METRIC_IDS; id++) {
        if (!view->recorded[id] || !metric_table[id].wait_part)
            continue;
        add_detail(view, table, row, view->recorded[id], metric_table[id].wait_column);
        uint64_t value = metric_self(view->recorded[id], row->detail.thread, row->detail.node);
        other -= value < other ? value : other;
        any = true;
    }
    /* Samples put a wait under the library's frames, and its cause is measured on their caller. */
    if (any && view->has_times && !view->is_sampled)
        add_figure(table, "other", NEED_EXTRA, other ? figure_time(other) : (struct figure){"0"});
}

static struct figure time_or_blank(uint64_t ns)
{
    return ns == NO_TIME ? (struct figure){""} : figure_time(ns);
}

static void add_percentile(const struct view *view, struct table *table, const struct row *row,
                           const struct metric *metric)
{
    uint64_t ns = row->own.thread ? node_percentile(row->own.thread, row->own.node, metric->percent)
                                  : NO_TIME;
    char title[16];
    snprintf(title, sizeof title, "p%u", metric->percent);
    add_figure(table, title, metric->percent == view->chosen.percent ? NEED_ALWAYS : NEED_EXTRA,
               time_or_blank(ns));
}

static void add_extras(struct view *view, struct table *table, const struct row *row)
{
    ARRAY_EACH(metric, view->available) {
        bool is_shown = metric->kind == view->metric.kind && metric->key == view->metric.key;
        if (metric->kind == METRIC_PERCENTILE)
            add_percentile(view, table, row, metric);
        else if (!is_shown && !metric_info(metric->name)->wait_part &&
                 (metric->kind == METRIC_RECORDED || metric->kind == METRIC_SAMPLES))
            add_detail(view, table, row, metric, metric->name);
    }
}

static void add_per_call(struct table *table, const struct row *row)
{
    const struct node *own = row->own.thread ? node_at(row->own) : NULL;
    bool has_ended = own && own->min_ns != NO_TIME;
    /* There is no average if the total counts recursion once, as in a list, or lacks calls. */
    uint32_t unfit = NODE_CALLS_SHORT | NODE_LOWER_BOUND | NODE_FOLDED;
    bool has_mean = has_ended && own->timed_calls && !row->is_list && !(own->flags & unfit) &&
                    own->untimed_wall_ns <= row->wall_ns;
    add_figure(table, "shortest", NEED_ALWAYS, time_or_blank(has_ended ? own->min_ns : NO_TIME));
    add_figure(table, "average", NEED_ALWAYS,
               time_or_blank(has_mean ? (row->wall_ns - own->untimed_wall_ns) / own->timed_calls
                                      : NO_TIME));
    add_figure(table, "longest", NEED_ALWAYS, time_or_blank(has_ended ? own->max_ns : NO_TIME));
}

static void add_spread(const struct view *view, struct table *table, const struct spread *spread)
{
    struct figure figures[4] = {{""}};
    if (spread && spread->ranks > 1) {
        figures[0] = figure_of(view->metric.unit, spread->min);
        figures[1] = figure_of(view->metric.unit, spread_mean(spread));
        figures[2] = figure_of(view->metric.unit, spread->max);
    }
    if (spread && spread->max > spread->min)
        snprintf(figures[3].text, sizeof figures[3].text, "%s %d",
                 spread->of_threads ? "tid" : "rank", (int)spread->slowest);
    static const char *const titles[] = {"min", "mean", "max", "slowest"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        add_figure(table, titles[i], NEED_ALWAYS, figures[i]);
}

void row_add(struct view *view, struct table *table, struct row *row)
{
    table->has_symbols = true;
    table_row(table, row->depth, row->colour);
    add_shares(view, table, row);
    ARRAY_EACH(metric, view->available)
        if (metric->kind <= METRIC_WAIT && metric->kind != view->metric.kind)
            add_detail(view, table, row, metric, metric->name);
    add_wait_split(view, table, row);
    if (view->has_calls && view->metric.kind != METRIC_CALLS)
        add_figure(table, "calls", NEED_ALWAYS,
                   row->lacks_calls ? (struct figure){""}
                                    : figure_calls(view, row->calls, row->flags));
    add_extras(view, table, row);
    add_figure(table, "peak memory", NEED_EXTRA,
               row->peak_bytes ? figure_bytes(row->peak_bytes) : (struct figure){""});
    if (view->options->per_call || column_is_chosen(&view->columns, "shortest") ||
        column_is_chosen(&view->columns, "average") || column_is_chosen(&view->columns, "longest"))
        add_per_call(table, row);
    if (view->by_rank)
        add_spread(view, table, row->spread);
    table_cell(table, row->title, COLUMN_NAME, NEED_ALWAYS, row->name);
    table_cell(table, "location", COLUMN_TEXT, NEED_LEAST, row->location ? row->location : "");
    free(row->name);
    free(row->location);
    row->name = row->location = NULL;
    row_add_remarks(view, table, row);
}

void sums_add(struct thread *sums, uint32_t into, const struct thread *from, uint32_t node,
              bool with_histogram)
{
    node_add_figures(&sums->nodes.items[into], &from->nodes.items[node]);
    for (uint32_t link = from->nodes.items[node].amounts; link;) {
        struct amount amount = from->amounts.items[link - 1]; /* `from` may be `sums`, and move. */
        if (with_histogram || amount.kind != AMOUNT_LATENCY)
            thread_add_amount(sums, into, amount.kind, amount.key, amount.value);
        link = amount.next;
    }
}

uint32_t sums_extend(struct thread *sums, uint32_t parent)
{
    *ARRAY_ADD(sums->nodes) = (struct node){.parent = parent, .min_ns = NO_TIME};
    return sums->nodes.count - 1;
}
