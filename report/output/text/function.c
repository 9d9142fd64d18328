/* The callers and callees of the functions that match a pattern. */
#include "report/model/children.h"
#include "report/output/text/row.h"

#include <stdlib.h>

enum {
    USUAL_FUNCTIONS = 10
};

static bool *matching_symbols(const struct view *view, struct error *error)
{
    bool *matches = allocate(view->profile->symbols.count, sizeof *matches);
    if (symbols_match(view->profile, FILTER_NAME, view->options->function, matches, error))
        return matches;
    free(matches);
    return NULL;
}

bool check_function(struct view *view, struct error *error)
{
    bool *matches = matching_symbols(view, error);
    if (!matches)
        return false;
    bool found = false;
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(thread, process->threads)
            ARRAY_EACH(node, thread->nodes)
                found |= matches[node->symbol];
    free(matches);
    return found || fail(error, "no function or span matches '%s'; --view flat lists them",
                         view->options->function);
}

static void add_edge(struct view *view, struct table *table, const struct function_table *functions,
                     const struct call_edge *edge, bool is_caller)
{
    uint32_t other = is_caller ? edge->caller : edge->callee;
    uint64_t whole = functions->functions.items[is_caller ? edge->callee : edge->caller].total;
    uint32_t symbol = other == NO_NODE ? NO_NODE : functions->functions.items[other].symbol;
    char *name = other == NO_NODE ? copy_text("[start of thread]")
                                  : symbol_label(view->profile, symbol, view->name_style);
    char *location =
        other == NO_NODE ? copy_text("") : symbol_location(view->profile, symbol, view->name_style);
    table_row(table, 0, view_colour(view, edge->total, whole));
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS, figure_percent(edge->total, whole).text);
    table_cell(table, "total", COLUMN_FIGURE, NEED_ALWAYS,
               figure_total(view, edge->total, edge->flags).text);
    table_cell(table, "calls", COLUMN_FIGURE, NEED_ALWAYS,
               figure_calls(view, edge->calls, edge->flags).text);
    table_cell(table, is_caller ? "called by" : "calls to", COLUMN_NAME, NEED_ALWAYS, name);
    table_cell(table, "location", COLUMN_TEXT, NEED_LEAST, location);
    if (other != NO_NODE)
        table_link_function(table, symbol);
    free(name);
    free(location);
}

static void print_edges(struct view *view, const struct function_table *functions,
                        uint32_t function, bool of_callers)
{
    uint64_t *totals = allocate(functions->edges.count, sizeof *totals);
    ARRAY(uint32_t) edges = {0};
    for (uint32_t i = 0; i < functions->edges.count; i++) {
        const struct call_edge *edge = &functions->edges.items[i];
        totals[i] = edge->total;
        if ((of_callers ? edge->callee : edge->caller) == function)
            *ARRAY_ADD(edges) = i;
    }
    if (view->options->sort != SORT_CALL)
        sort_by_value(edges.items, edges.count, totals);
    struct table table = {.has_symbols = true};
    ARRAY_EACH(edge, edges)
        add_edge(view, &table, functions, &functions->edges.items[*edge], of_callers);
    if (edges.count)
        fputc('\n', view->out);
    view_print_table(view, &table);
    free(edges.items);
    free(totals);
}

static void print_function(struct view *view, const struct thread *tree,
                           const struct function_table *functions, uint32_t function)
{
    struct table table = {0};
    row_add_group(view, &table, tree, functions, function, NULL);
    view_print_table(view, &table);
    print_edges(view, functions, function, true);
    print_edges(view, functions, function, false);
    view_function_source(view, tree, functions, function);
}

void view_function(struct view *view, struct thread *tree)
{
    struct error checked;
    bool *matches = matching_symbols(view, &checked);
    struct function_table functions = function_table_build(view->profile, tree, &view->metric);
    function_table_add_edges(&functions, tree, &view->metric);
    uint32_t *order = function_table_order(&functions, view->options->sort == SORT_SELF);
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_FUNCTIONS : view->options->limit;
    uint32_t found = 0;
    for (uint32_t i = 0; matches && i < functions.functions.count; i++) {
        if (!matches[functions.functions.items[order[i]].symbol] || !view_within(found++, limit))
            continue;
        if (found > 1)
            fputs("\n\n", view->out);
        print_function(view, tree, &functions, order[i]);
    }
    if (limit && found > limit) {
        fputc('\n', view->out);
        view_print(view, "%s more matched; --limit 0 shows all.", figure_count(found - limit).text);
    }
    if (!found)
        view_print(view, "No function matches here.");
    free(order);
    free(matches);
    function_table_free(&functions);
}
