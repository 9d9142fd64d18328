/* Ranks and other processes side by side. */
#include "report/model/children.h"
#include "report/output/text/row.h"

#include <stdlib.h>

void view_rank_summary(const struct view *view)
{
    struct spread spread = ranks_spread(view->profile, &view->metric);
    if (spread.ranks < 2)
        return;
    const struct process *slowest = view->profile->processes.items;
    while (slowest->rank != spread.slowest)
        slowest++;
    enum unit unit = view->metric.unit;
    bool is_cpu_only = view->metric.kind == METRIC_WALL && !profile_has_waits(view->profile);
    const char *name = is_cpu_only ? plain_metrics[METRIC_CPU].name : view->metric.name;
    view_print(view, "%s ranks, %s of each: min %s, mean %s, max %s; slowest: rank %d on %s",
               figure_count(spread.ranks).text, name, figure_of(unit, spread.min).text,
               figure_of(unit, spread_mean(&spread)).text, figure_of(unit, spread.max).text,
               (int)spread.slowest, profile_text(view->profile, slowest->host));
}

void view_link_process(const struct view *view, struct table *table, const struct process *process)
{
    uint64_t most = 0;
    ARRAY_EACH(thread, process->threads) {
        for (uint32_t node = 0; view->sink && node < thread->nodes.count; node++) {
            uint64_t self = metric_self(&view->metric, thread, node);
            if (self > most)
                table_link_path(table, thread, node);
            most = self > most ? self : most;
        }
    }
}

static void add_row(struct view *view, struct table *table, const struct thread *sums,
                    uint32_t index, uint64_t whole)
{
    const struct process *process = &view->profile->processes.items[index];
    const struct node *sum = &sums->nodes.items[index];
    struct row row = {.title = "process",
                      .name = process_label(view->profile, process, view->name_style),
                      .lacks_self = true,
                      .flags = process_flags(process),
                      .total = metric_self(&view->metric, sums, index),
                      .whole = whole,
                      .calls = sum->calls,
                      .detail = {sums, index},
                      .peak_bytes = process->peak_rss_bytes};
    row_add(view, table, &row);
    view_link_process(view, table, process);
}

bool view_ranks(struct view *view, struct error *error)
{
    (void)error;
    view_heading(view);
    fputc('\n', view->out);
    uint32_t count = view->profile->processes.count;
    uint32_t *order = allocate(count, sizeof *order);
    uint64_t *totals = allocate(count, sizeof *totals);
    struct thread sums = {0};
    for (uint32_t i = 0; i < count; i++) {
        order[i] = sums_extend(&sums, NO_NODE);
        ARRAY_EACH(thread, view->profile->processes.items[i].threads)
            for (uint32_t node = 0; node < thread->nodes.count; node++)
                sums_add(&sums, i, thread, node, false);
        totals[i] = metric_self(&view->metric, &sums, i);
    }
    if (view->options->sort != SORT_CALL)
        sort_by_value(order, count, totals);
    view->by_rank = false;
    uint64_t whole = metric_sum(&view->metric, &sums);
    struct table table = {0};
    uint32_t shown = 0;
    for (; shown < count && view_within(shown, view->options->limit); shown++)
        add_row(view, &table, &sums, order[shown], whole);
    if (shown < count)
        table_remark(&table, 0, format_text("and %u more", count - shown));
    view_print_table(view, &table);
    thread_free(&sums);
    free(order);
    free(totals);
    return true;
}
