/* A tree for the page. Small paths may be left out, but every figure comes from the whole tree. */
#include "report/model/combine.h"
#include "report/output/export/html/page_profile.h"

#include <math.h>
#include <stdlib.h>

struct page_view {
    struct page_profile *source;
    struct thread own;
    struct thread *tree; /* `own`, or that of all threads. */
    uint32_t metric_count;
    uint64_t *totals[MOST_METRICS], sums[MOST_METRICS];
    /* The first metric's table, and of every metric only the figures, since threads are many. */
    struct function_table table;
    uint64_t *function_totals, *function_selves, *edge_totals; /* By item, then by metric. */
    struct spread *spreads, *function_spreads;                 /* Of the first metric, or NULL. */
    struct page_list *nodes;
    uint32_t *places; /* Each node's in that list, plus one; 0 until it is written. */
    struct page_lines *lines;
};

static uint64_t *figures_of(const struct page_view *view, uint64_t *figures, uint64_t item)
{
    return figures + item * view->metric_count;
}

static void write_totals(const struct page_view *view, struct json *json, const uint64_t *values,
                         uint32_t flags, uint32_t whole_flags, bool lacks_calls)
{
    const struct page *page = &view->source->page;
    struct page_figures figures = {.lacks_calls = lacks_calls};
    for (uint32_t m = 0; m < view->metric_count; m++) {
        figures.values[m] = values[m];
        figures.marks[m] = (uint8_t)marks_of_total(&page->metrics.items[m], flags, whole_flags);
    }
    page_write_figures(page, json, &figures);
}

/* `own` is a node, or stands for a function: it has the symbol, flags, calls and self times. */
static void write_costs(const struct page_view *view, struct json *json, const struct node *own,
                        const uint64_t *totals, const uint64_t *selves)
{
    const struct page *page = &view->source->page;
    struct page_figures figures = {
        .lacks_calls = calls_are_unknown(&view->source->profile->symbols.items[own->symbol],
                                         own->calls, own->flags)};
    for (uint32_t m = 0; m < view->metric_count; m++) {
        const struct metric *metric = &page->metrics.items[m];
        figures.values[m] = selves[m];
        figures.marks[m] =
            (uint8_t)(marks_of_self(metric, own->flags) |
                      marks_of_hooks(metric, selves[m], own->self_wall_ns - own->self_wait_ns,
                                     own->overhead_ns));
    }
    json_unsigned(json, NULL, page_node_label(view->source, own));
    write_totals(view, json, totals, own->flags, view->source->whole_flags, figures.lacks_calls);
    page_write_figures(page, json, &figures);
    json_unsigned(json, NULL, own->overhead_ns);
}

static void write_records(const struct page_view *view, struct json *json, const struct node *node)
{
    uint32_t more = 0;
    long start = ftell(json->out);
    json_open_array(json, "records");
    for (uint32_t link = node->records; link;) {
        const struct record *record = &view->tree->records.items[link - 1];
        more += !page_write_record(&view->source->names, json, start, record->key, record->value);
        link = record->next;
    }
    json_close_array(json);
    if (more)
        json_unsigned(json, "moreRecords", more);
}

static void write_spread(struct json *json, const struct spread *spread)
{
    json_open_array(json, "spread");
    page_write_figure(json, spread->min);
    page_write_figure(json, spread_mean(spread));
    page_write_figure(json, spread->max);
    char slowest[32] = "";
    if (spread->max > spread->min)
        snprintf(slowest, sizeof slowest, "%s %d", spread->of_threads ? "tid" : "rank",
                 (int)spread->slowest);
    json_string(json, NULL, slowest);
    json_close_array(json);
}

/* What few nodes have. */
static void write_extras(const struct page_view *view, struct json *json, uint32_t index)
{
    const struct node *node = &view->tree->nodes.items[index];
    bool is_partly_timed = node->timed_calls && node->timed_calls < node->calls;
    bool has_percentiles = node_percentile(view->tree, index, 50) != NO_TIME;
    bool has_spread = view->spreads && view->spreads[index].ranks > 1;
    if (!is_partly_timed && !has_percentiles && !node->records && !has_spread)
        return;
    json_open_object(json, NULL);
    if (is_partly_timed)
        json_unsigned(json, "timed", node->timed_calls);
    if (has_percentiles) {
        json_unsigned(json, "p50", node_percentile(view->tree, index, 50));
        json_unsigned(json, "p95", node_percentile(view->tree, index, 95));
        json_unsigned(json, "p99", node_percentile(view->tree, index, 99));
    }
    if (node->records)
        write_records(view, json, node);
    if (has_spread)
        write_spread(json, &view->spreads[index]);
    json_close_object(json);
}

static void write_node(struct json *json, void *context, uint64_t item)
{
    struct page_view *view = context;
    uint32_t index = (uint32_t)item;
    const struct node *node = &view->tree->nodes.items[index];
    uint64_t totals[MOST_METRICS], selves[MOST_METRICS];
    for (uint32_t m = 0; m < view->metric_count; m++) {
        totals[m] = view->totals[m][index];
        selves[m] = metric_self(&view->source->page.metrics.items[m], view->tree, index);
    }
    view->places[index] = view->nodes->kept + 1;
    json_open_array(json, NULL);
    write_costs(view, json, node, totals, selves);
    json_unsigned(json, NULL, node->parent == NO_NODE ? 0 : view->places[node->parent]);
    json_unsigned_if(json, NULL, node->min_ns != NO_TIME, node->min_ns);
    json_unsigned(json, NULL, node->max_ns);
    write_extras(view, json, index);
    json_close_array(json);
}

static void write_function(struct json *json, void *context, uint64_t item)
{
    struct page_view *view = context;
    const struct function *function = &view->table.functions.items[item];
    struct node own = {.symbol = function->symbol,
                       .flags = (uint16_t)function->flags,
                       .calls = function->calls,
                       .self_wall_ns = function->self_wall_ns,
                       .self_wait_ns = function->self_wait_ns,
                       .overhead_ns = function->overhead_ns};
    json_open_array(json, NULL);
    write_costs(view, json, &own, figures_of(view, view->function_totals, item),
                figures_of(view, view->function_selves, item));
    if (view->function_spreads && view->function_spreads[item].ranks > 1) {
        json_open_object(json, NULL);
        write_spread(json, &view->function_spreads[item]);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_edge(struct json *json, void *context, uint64_t item)
{
    struct page_view *view = context;
    const struct call_edge *edge = &view->table.edges.items[item];
    struct node caller = {.symbol = view->table.functions.items[edge->caller].symbol};
    struct node callee = {.symbol = view->table.functions.items[edge->callee].symbol};
    bool lacks_calls = calls_are_unknown(&view->source->profile->symbols.items[callee.symbol],
                                         edge->calls, edge->flags);
    json_open_array(json, NULL);
    json_unsigned(json, NULL, page_node_label(view->source, &caller));
    json_unsigned(json, NULL, page_node_label(view->source, &callee));
    write_totals(view, json, figures_of(view, view->edge_totals, item), edge->flags,
                 view->source->whole_flags, lacks_calls);
    if (lacks_calls)
        json_null(json, NULL);
    else
        page_write_figure(json, edge->calls);
    json_unsigned(json, NULL, marks_of_calls(edge->flags));
    json_close_array(json);
}

static void measure_functions(struct page_view *view)
{
    uint32_t count = view->metric_count;
    struct function_table *tables =
        function_tables_build(view->source->profile, view->tree, &view->source->page.metrics);
    view->function_totals = allocate(tables->functions.count, count * sizeof(uint64_t));
    view->function_selves = allocate(tables->functions.count, count * sizeof(uint64_t));
    view->edge_totals = allocate(tables->edges.count, count * sizeof(uint64_t));
    for (uint32_t m = 0; m < count; m++) {
        for (uint32_t i = 0; i < tables->functions.count; i++) {
            figures_of(view, view->function_totals, i)[m] = tables[m].functions.items[i].total;
            figures_of(view, view->function_selves, i)[m] = tables[m].functions.items[i].self;
        }
        for (uint32_t i = 0; i < tables->edges.count; i++)
            figures_of(view, view->edge_totals, i)[m] = tables[m].edges.items[i].total;
    }
    if (view->spreads)
        view->function_spreads = ranks_spread_functions(view->source->profile, tables,
                                                        view->source->page.metrics.items, true);
    view->table = *tables;
    view->table.of_symbol = NULL;
    *tables = (struct function_table){.of_symbol = tables->of_symbol};
    function_tables_free(tables, count);
}

/* An item's weight is its largest share of any metric. */
static double weight_of(const struct page_view *view, const uint64_t *totals)
{
    double weight = 0;
    for (uint32_t m = 0; m < view->metric_count; m++)
        weight = fmax(weight, page_share(totals[m], view->sums[m]));
    return weight;
}

/* The paths that rows lead to, however small they are. Free it. */
static bool *linked_nodes(const struct page_view *view)
{
    bool *is_linked = allocate(view->tree->nodes.count, sizeof *is_linked);
    if (view->tree == &view->source->tree)
        ARRAY_EACH(link, view->source->links)
            for (uint32_t i = *link; i != NO_NODE && !is_linked[i];
                 i = view->tree->nodes.items[i].parent)
                is_linked[i] = true;
    return is_linked;
}

static void offer_nodes(struct page_view *view, double importance)
{
    struct page *page = &view->source->page;
    view->nodes = page_add_list(page, "nodes", write_node, view);
    uint32_t *depths = allocate(view->tree->nodes.count, sizeof *depths);
    bool *is_linked = linked_nodes(view);
    for (uint32_t i = 0; i < view->tree->nodes.count; i++) {
        uint32_t parent = view->tree->nodes.items[i].parent;
        depths[i] = parent == NO_NODE ? 0 : depths[parent] + 1;
        uint64_t totals[MOST_METRICS];
        for (uint32_t m = 0; m < view->metric_count; m++)
            totals[m] = view->totals[m][i];
        if (depths[i] < DEEPEST_PATH)
            page_offer(&page->lists, view->nodes, i,
                       is_linked[i] ? 1 : importance * weight_of(view, totals));
        else
            view->nodes->left_out++;
    }
    free(is_linked);
    free(depths);
}

static void offer_functions(struct page_view *view, double importance)
{
    struct page *page = &view->source->page;
    struct page_list *functions = page_add_list(page, "functions", write_function, view);
    struct page_list *edges = page_add_list(page, "edges", write_edge, view);
    /* Even a tiny function may be searched for, and there are far fewer of them than paths. */
    double least = page_share(1, view->table.functions.count);
    for (uint32_t i = 0; i < view->table.functions.count; i++)
        page_offer(&page->lists, functions, i,
                   importance *
                       fmax(least, weight_of(view, figures_of(view, view->function_totals, i))));
    for (uint32_t i = 0; i < view->table.edges.count; i++)
        if (view->table.edges.items[i].caller != NO_NODE)
            page_offer(&page->lists, edges, i,
                       importance * weight_of(view, figures_of(view, view->edge_totals, i)));
}

static void measure(struct page_view *view, const struct thread *thread)
{
    struct page_profile *source = view->source;
    const struct metric *metrics = source->page.metrics.items;
    view->tree = thread ? &view->own : &source->tree;
    if (thread) {
        tree_add_thread(&view->own, thread, source->symbols, NULL);
        thread_sum_totals(&view->own);
    } else if (profile_has_spread(source->profile)) {
        view->spreads = ranks_spread_nodes(source->profile, view->tree, metrics);
    }
    for (uint32_t m = 0; m < view->metric_count; m++) {
        view->totals[m] = metric_totals(&metrics[m], view->tree);
        view->sums[m] = metric_sum(&metrics[m], view->tree);
    }
    view->places = allocate(view->tree->nodes.count, sizeof *view->places);
    measure_functions(view);
}

struct page_view *page_add_view(struct page_profile *source, const char *name,
                                const struct thread *thread, double importance)
{
    struct page *page = &source->page;
    struct page_view *view = allocate(1, sizeof *view);
    *view = (struct page_view){.source = source, .metric_count = page->metrics.count};
    *ARRAY_ADD(source->threads) = thread;
    measure(view, thread);
    json_open_object(&page->json, NULL);
    page_write_title(page, &page->json, "name", name);
    json_open_array(&page->json, "whole");
    write_totals(view, &page->json, view->sums, flags_of_all_paths(source->whole_flags), 0, false);
    json_close_array(&page->json);
    offer_functions(view, importance);
    offer_nodes(view, importance);
    view->lines = page_add_lines(source, view->tree, importance);
    json_close_object(&page->json);
    return view;
}

void page_write_links(struct page_profile *source, const struct page_view *view)
{
    json_open_array(&source->page.json, "links");
    ARRAY_EACH(link, source->links)
        json_unsigned(&source->page.json, NULL, view->places[*link]);
    json_close_array(&source->page.json);
}

void page_view_free(struct page_view *view)
{
    for (uint32_t m = 0; m < view->metric_count; m++)
        free(view->totals[m]);
    page_lines_free(view->lines);
    function_table_free(&view->table);
    thread_free(&view->own);
    free(view->function_totals);
    free(view->function_selves);
    free(view->edge_totals);
    free(view->spreads);
    free(view->function_spreads);
    free(view->places);
    free(view);
}
