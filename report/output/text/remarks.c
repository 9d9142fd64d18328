/* The lines under a row: what the program itself noted there. */
#include "base/text.h"
#include "report/output/text/row.h"

#include <stdlib.h>

enum {
    USUAL_RECORDS = 8,
    USUAL_VALUE_WIDTH = 100
};

static char *key_label(const struct view *view, text_id key)
{
    return datum_label(view->profile, (struct datum){key, DATUM_STRING}, NAME_PRINTABLE);
}

static void add_estimate(struct view *view, struct table *table, const struct row *row)
{
    const struct node *own = &row->own.thread->nodes.items[row->own.node];
    if (!row->is_span || !view->has_times || own->timed_calls >= own->calls)
        return;
    char *counts = format_text("timed %s of %s entries", figure_count(own->timed_calls).text,
                               figure_count(own->calls).text);
    if (!own->timed_calls || own->untimed_wall_ns > row->wall_ns) {
        table_remark(table, row->depth + 1, counts);
        return;
    }
    uint64_t timed = row->wall_ns - own->untimed_wall_ns;
    __uint128_t all = (__uint128_t)timed * own->calls / own->timed_calls;
    struct figure estimate = view_marked(
        view, MARK_ESTIMATE, figure_time(all > UINT64_MAX ? UINT64_MAX : (uint64_t)all));
    table_remark(table, row->depth + 1,
                 format_text("%s: %s; estimate for all: %s, not in the totals", counts,
                             figure_time(timed).text, estimate.text));
    free(counts);
}

/* The rows below it show where a subtree's count comes from. */
static bool has_child_rows(const struct row *row)
{
    const struct thread *sums = row->detail.thread;
    return row->detail.node + 1 < sums->nodes.count &&
           sums->nodes.items[row->detail.node + 1].parent == row->detail.node;
}

static void add_counter(const struct view *view, struct table *table, const struct row *row,
                        const struct amount *counter)
{
    char *key = key_label(view, counter->key);
    struct figure sum = figure_count(counter->value);
    if (row->is_list || !row->own.thread) {
        table_remark(table, row->depth + 1,
                     format_text("%s: %s%s", key, sum.text, row->is_list ? " own" : ""));
    } else {
        uint64_t own = thread_amount(row->own.thread, row->own.node, AMOUNT_COUNTER, counter->key);
        if (own || !row->depth || !has_child_rows(row))
            table_remark(
                table, row->depth + 1,
                format_text("%s: %s own, %s in subtree", key, figure_count(own).text, sum.text));
    }
    free(key);
}

static int by_key(const void *left, const void *right, void *profile)
{
    return strcmp(profile_text(profile, ((const struct amount *)left)->key),
                  profile_text(profile, ((const struct amount *)right)->key));
}

static void add_counters(const struct view *view, struct table *table, const struct row *row)
{
    const struct thread *sums = row->detail.thread;
    ARRAY(struct amount) counters = {0};
    for (uint32_t link = sums->nodes.items[row->detail.node].amounts; link;
         link = sums->amounts.items[link - 1].next)
        if (sums->amounts.items[link - 1].kind == AMOUNT_COUNTER)
            *ARRAY_ADD(counters) = sums->amounts.items[link - 1];
    if (counters.count > 1)
        qsort_r(counters.items, counters.count, sizeof *counters.items, by_key,
                (void *)view->profile);
    ARRAY_EACH(counter, counters)
        add_counter(view, table, row, counter);
    free(counters.items);
}

static char *record_label(const struct view *view, const struct record *record)
{
    char *key = key_label(view, record->key);
    char *value = datum_label(view->profile, record->value, NAME_PRINTABLE);
    if (!view->options->all_records)
        text_fit(value, USUAL_VALUE_WIDTH);
    const char *quote = record->value.type == DATUM_STRING ? "\"" : "";
    char *label = format_text("%s = %s%s%s", key, quote, value, quote);
    free(key);
    free(value);
    return label;
}

static void add_records(const struct view *view, struct table *table, const struct row *row)
{
    const struct thread *tree = row->own.thread;
    uint32_t shown = view->options->all_records ? NO_LIMIT : USUAL_RECORDS;
    uint32_t count = 0;
    for (uint32_t link = tree->nodes.items[row->own.node].records; link;
         link = tree->records.items[link - 1].next)
        if (count++ < shown)
            table_remark(table, row->depth + 1, record_label(view, &tree->records.items[link - 1]));
    if (count > shown)
        table_remark(table, row->depth + 1,
                     format_text("and %u more (--all-records)", count - shown));
}

void row_add_remarks(struct view *view, struct table *table, const struct row *row)
{
    if (row->own.thread)
        add_estimate(view, table, row);
    add_counters(view, table, row);
    if (row->own.thread)
        add_records(view, table, row);
}
