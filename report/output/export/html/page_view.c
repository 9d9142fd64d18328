/* A tree for the page. Small paths fold, but every figure shown comes from the whole tree. */
#include "report/output/export/html/page_data.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    DEEPEST_PATH = 1100, /* The page's flame graph recurses. This is past the shim's default. */
    MOST_RECORDS = 64
};

struct page_view {
    struct page *page;
    const struct thread *tree;
    uint32_t metric_count;
    uint64_t **totals, *sums; /* By metric. */
    struct function_table *tables;
    uint32_t *node_numbers, *function_numbers;
};

/* An item's weight is its largest share of any metric. It is above 0, so that it may be kept. */
static void raise_weight(double *weight, uint64_t value, uint64_t sum)
{
    double share = sum ? (double)value / (double)sum : 0;
    *weight = fmax(fmax(*weight, share), DBL_MIN);
}

static uint32_t *choose_nodes(const struct page_view *view, uint32_t limit)
{
    uint32_t count = view->tree->nodes.count;
    double *weights = allocate(count, sizeof *weights);
    uint32_t *depths = allocate(count, sizeof *depths);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = view->tree->nodes.items[i].parent;
        depths[i] = parent == NO_NODE ? 0 : depths[parent] + 1;
        for (uint32_t m = 0; depths[i] < DEEPEST_PATH && m < view->metric_count; m++)
            raise_weight(&weights[i], view->totals[m][i], view->sums[m]);
    }
    uint32_t *numbers = keep_heaviest(weights, count, limit);
    free(depths);
    free(weights);
    return numbers;
}

static uint32_t *choose_functions(const struct page_view *view, uint32_t limit)
{
    uint32_t count = view->tables->functions.count;
    double *weights = allocate(count, sizeof *weights);
    for (uint32_t m = 0; m < view->metric_count; m++)
        for (uint32_t i = 0; i < count; i++)
            raise_weight(&weights[i], view->tables[m].functions.items[i].total, view->sums[m]);
    uint32_t *numbers = keep_heaviest(weights, count, limit);
    free(weights);
    return numbers;
}

static bool joins_kept_functions(const struct page_view *view, const struct call_edge *edge)
{
    return edge->caller != NO_NODE && view->function_numbers[edge->caller] != NO_NODE &&
           view->function_numbers[edge->callee] != NO_NODE;
}

static uint32_t *choose_edges(const struct page_view *view, uint32_t limit)
{
    uint32_t count = view->tables->edges.count;
    double *weights = allocate(count, sizeof *weights);
    for (uint32_t m = 0; m < view->metric_count; m++)
        for (uint32_t i = 0; i < count; i++)
            if (joins_kept_functions(view, &view->tables->edges.items[i]))
                raise_weight(&weights[i], view->tables[m].edges.items[i].total, view->sums[m]);
    uint32_t *numbers = keep_heaviest(weights, count, limit);
    free(weights);
    return numbers;
}

static void write_unless_zero(struct json *json, const char *key, uint64_t value)
{
    if (value)
        json_unsigned(json, key, value);
}

/* One figure for each metric, and their marks unless none has any. */
static void write_figures(const struct page_view *view, bool are_totals, const uint64_t *values,
                          uint32_t flags, uint64_t cpu_ns, uint64_t hooks_ns)
{
    struct page *page = view->page;
    char marks[MOST_METRICS + 1] = "";
    json_open_array(&page->json, are_totals ? "total" : "self");
    for (uint32_t m = 0; m < view->metric_count; m++) {
        const struct metric *metric = &page->metrics.items[m];
        unsigned own = are_totals ? marks_of_total(metric, flags, page->whole_flags)
                                  : marks_of_self(metric, flags);
        marks[m] = (char)('0' + (own | marks_of_hooks(metric, values[m], cpu_ns, hooks_ns)));
        json_unsigned(&page->json, NULL, values[m]);
    }
    json_close_array(&page->json);
    if (marks[strspn(marks, "0")])
        json_string(&page->json, are_totals ? "totalMarks" : "selfMarks", marks);
}

static void write_call_times(const struct page_view *view, uint32_t index)
{
    struct json *json = &view->page->json;
    const struct node *node = &view->tree->nodes.items[index];
    write_unless_zero(json, "hooks", node->overhead_ns);
    if (node->timed_calls && node->timed_calls < node->calls)
        json_unsigned(json, "timed", node->timed_calls);
    if (node->min_ns != NO_TIME) {
        json_unsigned(json, "min", node->min_ns);
        json_unsigned(json, "max", node->max_ns);
    }
    if (node_percentile(view->tree, index, 50) != NO_TIME) {
        json_unsigned(json, "p50", node_percentile(view->tree, index, 50));
        json_unsigned(json, "p95", node_percentile(view->tree, index, 95));
        json_unsigned(json, "p99", node_percentile(view->tree, index, 99));
    }
}

static void write_annotations(const struct page_view *view, const struct node *node)
{
    struct page *page = view->page;
    if (node->tag_type != DATUM_NONE) {
        char *tag = datum_exact_text(page->profile, node_tag(node));
        page_write_text(page, "tag", tag);
        free(tag);
    }
    if (!node->records)
        return;
    uint32_t count = 0;
    json_open_array(&page->json, "records");
    for (uint32_t link = node->records; link; count++) {
        const struct record *record = &view->tree->records.items[link - 1];
        if (count < MOST_RECORDS)
            page_write_pair(page, profile_text(page->profile, record->key), record->value);
        link = record->next;
    }
    json_close_array(&page->json);
    write_unless_zero(&page->json, "moreRecords", less_or_zero(count, MOST_RECORDS));
}

static void write_node(const struct page_view *view, uint32_t index, uint32_t folded)
{
    struct json *json = &view->page->json;
    const struct node *node = &view->tree->nodes.items[index];
    uint32_t function = view->function_numbers[view->tables->of_symbol[node->symbol]];
    json_open_object(json, NULL);
    if (node->parent != NO_NODE)
        json_unsigned(json, "parent", view->node_numbers[node->parent]);
    json_unsigned(json, "label", labels_number(&view->page->labels, node));
    if (function != NO_NODE)
        json_unsigned(json, "fn", function);
    write_unless_zero(json, "folded", folded);
    uint64_t total[MOST_METRICS], self[MOST_METRICS];
    for (uint32_t m = 0; m < view->metric_count; m++) {
        total[m] = view->totals[m][index];
        self[m] = metric_self(&view->page->metrics.items[m], view->tree, index);
    }
    write_figures(view, true, total, node->flags, 0, 0);
    write_figures(view, false, self, node->flags, node->self_wall_ns - node->self_wait_ns,
                  node->overhead_ns);
    write_call_times(view, index);
    write_annotations(view, node);
    json_close_object(json);
}

static void write_nodes(const struct page_view *view)
{
    struct json *json = &view->page->json;
    uint32_t count = view->tree->nodes.count, folded_roots = 0, all_folded = 0;
    uint32_t *folded = allocate(count, sizeof *folded);
    for (uint32_t i = count; i-- > 0;) {
        if (view->node_numbers[i] != NO_NODE)
            continue;
        uint32_t parent = view->tree->nodes.items[i].parent;
        *(parent == NO_NODE ? &folded_roots : &folded[parent]) += folded[i] + 1;
        all_folded++;
    }
    json_unsigned(json, "foldedRoots", folded_roots);
    json_unsigned(json, "foldedNodes", all_folded);
    json_open_array(json, "nodes");
    for (uint32_t i = 0; i < count; i++)
        if (view->node_numbers[i] != NO_NODE)
            write_node(view, i, folded[i]);
    json_close_array(json);
    free(folded);
}

static void write_function(const struct page_view *view, uint32_t index)
{
    struct json *json = &view->page->json;
    const struct function *function = &view->tables->functions.items[index];
    json_open_object(json, NULL);
    json_unsigned(json, "label",
                  labels_number(&view->page->labels, &(struct node){.symbol = function->symbol}));
    write_unless_zero(json, "hooks", function->overhead_ns);
    uint64_t total[MOST_METRICS], self[MOST_METRICS];
    for (uint32_t m = 0; m < view->metric_count; m++) {
        total[m] = view->tables[m].functions.items[index].total;
        self[m] = view->tables[m].functions.items[index].self;
    }
    write_figures(view, true, total, function->flags, 0, 0);
    write_figures(view, false, self, function->flags,
                  function->self_wall_ns - function->self_wait_ns, function->overhead_ns);
    json_close_object(json);
}

static void write_functions(const struct page_view *view)
{
    uint32_t hidden = 0;
    json_open_array(&view->page->json, "functions");
    for (uint32_t i = 0; i < view->tables->functions.count; i++) {
        if (view->function_numbers[i] != NO_NODE)
            write_function(view, i);
        else
            hidden++;
    }
    json_close_array(&view->page->json);
    json_unsigned(&view->page->json, "hiddenFunctions", hidden);
}

static void write_edge(const struct page_view *view, uint32_t index)
{
    struct json *json = &view->page->json;
    const struct call_edge *edge = &view->tables->edges.items[index];
    json_open_object(json, NULL);
    json_unsigned(json, "caller", view->function_numbers[edge->caller]);
    json_unsigned(json, "callee", view->function_numbers[edge->callee]);
    json_unsigned(json, "calls", edge->calls);
    write_unless_zero(json, "callMarks", marks_of_calls(edge->flags));
    uint64_t total[MOST_METRICS];
    for (uint32_t m = 0; m < view->metric_count; m++)
        total[m] = view->tables[m].edges.items[index].total;
    write_figures(view, true, total, edge->flags, 0, 0);
    json_close_object(json);
}

static void write_edges(const struct page_view *view, uint32_t limit)
{
    uint32_t *numbers = choose_edges(view, limit), hidden = 0;
    json_open_array(&view->page->json, "edges");
    for (uint32_t i = 0; i < view->tables->edges.count; i++) {
        if (numbers[i] != NO_NODE)
            write_edge(view, i);
        else
            hidden += view->tables->edges.items[i].caller != NO_NODE;
    }
    json_close_array(&view->page->json);
    json_unsigned(&view->page->json, "hiddenEdges", hidden);
    free(numbers);
}

void page_write_view(struct page *page, const char *name, const struct thread *tree, uint32_t limit)
{
    struct page_view view = {.page = page, .tree = tree, .metric_count = page->metrics.count};
    view.totals = allocate(view.metric_count, sizeof *view.totals);
    view.sums = allocate(view.metric_count, sizeof *view.sums);
    json_open_object(&page->json, NULL);
    page_write_text(page, "name", name);
    for (uint32_t m = 0; m < view.metric_count; m++) {
        view.totals[m] = metric_totals(&page->metrics.items[m], tree);
        view.sums[m] = metric_sum(&page->metrics.items[m], tree);
    }
    write_figures(&view, true, view.sums, page->whole_flags, 0, 0);
    view.tables = function_tables_build(page->profile, tree, &page->metrics);
    view.node_numbers = choose_nodes(&view, limit);
    view.function_numbers = choose_functions(&view, limit / 2);
    write_nodes(&view);
    write_functions(&view);
    write_edges(&view, limit);
    json_close_object(&page->json);

    for (uint32_t m = 0; m < view.metric_count; m++)
        free(view.totals[m]);
    free(view.totals);
    free(view.sums);
    free(view.node_numbers);
    free(view.function_numbers);
    function_tables_free(view.tables, view.metric_count);
}
