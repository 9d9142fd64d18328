/* Lists by function, source file, module or name prefix. */
#include "base/text.h"
#include "report/model/children.h"
#include "report/output/text/row.h"

#include <stdlib.h>

enum group_kind {
    GROUP_FUNCTION,
    GROUP_FILE,
    GROUP_MODULE,
    GROUP_ROLLUP
};

static const char *const group_titles[] = {"function", "file", "module", "rollup"};

struct list {
    struct view *view;
    const struct thread *tree;
    const struct function_table *functions;
    enum group_kind kind;
    uint64_t whole;
    ARRAY(uint32_t) shown; /* Functions, in the order of their rows. */
    struct thread sums;    /* A node for each of them, and one for all the others. */
    struct spread *spreads;
    uint32_t *hottest; /* For a sink: each group's symbol with the largest self figure. */
};

/* Unless --sort says otherwise, --function goes by total and a list by self. */
static bool sorts_by_self(const struct view *view)
{
    if (view->options->function)
        return view->options->sort == SORT_SELF;
    return view->options->sort != SORT_TOTAL;
}

static uint32_t *order_functions(const struct list *list)
{
    const struct view *view = list->view;
    if (view->chosen.kind != METRIC_PERCENTILE)
        return function_table_order(list->functions, sorts_by_self(view));
    struct function_table chosen =
        function_table_group(view->profile, list->tree, &view->chosen, list->functions->of_symbol,
                             list->functions->functions.count);
    uint32_t *order = function_table_order(&chosen, true);
    function_table_free(&chosen);
    return order;
}

static int by_index(const void *left, const void *right)
{
    return *(const uint32_t *)left < *(const uint32_t *)right ? -1 : 1;
}

/* Each function's total, with what the estimates of partly timed spans add to it. */
static uint64_t *weigh_functions(const struct list *list)
{
    const struct function_table *table = list->functions;
    uint64_t *weights = allocate(table->functions.count, sizeof *weights);
    for (uint32_t i = 0; i < table->functions.count; i++)
        weights[i] = table->functions.items[i].total;
    ARRAY_EACH(node, list->tree->nodes) {
        uint64_t more = view_weight(list->view, node, node->wall_ns) - node->wall_ns;
        if (more)
            weights[table->of_symbol[node->symbol]] =
                add_saturating(weights[table->of_symbol[node->symbol]], more);
    }
    return weights;
}

static void choose_functions(struct list *list)
{
    const struct report_options *options = list->view->options;
    uint32_t *order = order_functions(list);
    uint64_t *weights = weigh_functions(list);
    for (uint32_t i = 0;
         i < list->functions->functions.count && view_within(list->shown.count, options->limit);
         i++)
        if (!view_hides(list->view, weights[order[i]], list->whole))
            *ARRAY_ADD(list->shown) = order[i];
    free(order);
    free(weights);
    if (options->sort == SORT_CALL && list->shown.count)
        qsort(list->shown.items, list->shown.count, sizeof *list->shown.items, by_index);
}

static uint32_t *find_hottest(const struct list *list)
{
    const struct thread *tree = list->tree;
    uint64_t *selves = allocate(list->view->profile->symbols.count, sizeof *selves);
    uint32_t *hottest = allocate(list->functions->functions.count, sizeof *hottest);
    for (uint32_t i = 0; i < list->functions->functions.count; i++)
        hottest[i] = list->functions->functions.items[i].symbol;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t symbol = tree->nodes.items[i].symbol, group = list->functions->of_symbol[symbol];
        selves[symbol] = add_saturating(selves[symbol], metric_self(&list->view->metric, tree, i));
        if (group != NO_NODE && selves[symbol] > selves[hottest[group]])
            hottest[group] = symbol;
    }
    free(selves);
    return hottest;
}

static void sum_rows(struct list *list)
{
    if (list->view->sink && list->kind != GROUP_FUNCTION)
        list->hottest = find_hottest(list);
    uint32_t *place = allocate(list->functions->functions.count, sizeof *place); /* From 1. */
    uint32_t others = sums_extend(&list->sums, NO_NODE);
    ARRAY_EACH(function, list->shown)
        place[*function] = sums_extend(&list->sums, NO_NODE);
    for (uint32_t i = 0; i < list->tree->nodes.count; i++) {
        uint32_t function = list->functions->of_symbol[list->tree->nodes.items[i].symbol];
        if (function != NO_NODE)
            sums_add(&list->sums, place[function], list->tree, i, place[function] != others);
    }
    free(place);
    if (list->view->by_rank)
        list->spreads = ranks_spread_functions(list->view->profile, list->functions,
                                               &list->view->metric, sorts_by_self(list->view));
}

static text_id group_text(const struct symbol *symbol, enum group_kind kind)
{
    return kind == GROUP_FILE ? symbol->file : symbol->module;
}

static void name_row(const struct list *list, uint32_t index, struct row *row)
{
    const struct view *view = list->view;
    const struct symbol *symbol = &view->profile->symbols.items[index];
    if (list->kind == GROUP_FUNCTION) {
        row->name = symbol_label(view->profile, index, view->name_style);
        row->location = symbol_location(view->profile, index, view->name_style);
        row->is_span = symbol->kind == SYMBOL_SPAN;
        row->lacks_calls = !row->calls && symbol->kind >= SYMBOL_SAMPLED;
    } else if (group_text(symbol, list->kind) == NO_TEXT) {
        row->name = copy_text("[unknown]");
    } else {
        row->name =
            datum_label(view->profile, (struct datum){group_text(symbol, list->kind), DATUM_STRING},
                        NAME_PRINTABLE);
    }
}

/* `name` is freed, and NULL for the group's own. */
static void add_row(const struct list *list, struct table *table, uint32_t place, char *name)
{
    uint32_t index = list->shown.items[place];
    const struct function *function = &list->functions->functions.items[index];
    uint64_t size = sorts_by_self(list->view) ? function->self : function->total;
    struct row row = {.title = group_titles[list->kind],
                      .colour = view_colour(list->view, size, list->whole),
                      .is_list = true,
                      .flags = function->flags,
                      .total = function->total,
                      .self = function->self,
                      .whole = list->whole,
                      .calls = function->calls,
                      .wall_ns = function->wall_ns,
                      .own = {&list->sums, place + 1},
                      .detail = {&list->sums, place + 1},
                      .spread = list->spreads ? &list->spreads[index] : NULL};
    row.name = name;
    if (!name)
        name_row(list, function->symbol, &row);
    row_add(list->view, table, &row);
    if (list->kind == GROUP_FUNCTION)
        table_link_function(table, function->symbol);
    else if (list->hottest)
        table_link_function(table, list->hottest[index]);
}

static void add_others(const struct list *list, struct table *table)
{
    uint32_t count = list->functions->functions.count - list->shown.count;
    if (!count)
        return;
    struct row row = {.title = group_titles[list->kind],
                      .name = format_text("[%s more]", figure_count(count).text),
                      .is_list = true,
                      .lacks_total = true,
                      .flags = list->sums.nodes.items[0].flags,
                      .self = metric_self(&list->view->metric, &list->sums, 0),
                      .whole = list->whole,
                      .calls = list->sums.nodes.items[0].calls,
                      .detail = {&list->sums, 0}};
    row.colour = view_colour(list->view, row.self, row.whole);
    row_add(list->view, table, &row);
}

static struct list list_of(struct view *view, const struct thread *tree,
                           const struct function_table *functions, enum group_kind kind)
{
    return (struct list){view, tree, functions, kind, .whole = metric_sum(&view->metric, tree)};
}

static void list_free(struct list *list)
{
    free(list->shown.items);
    free(list->spreads);
    free(list->hottest);
    thread_free(&list->sums);
}

/* A wrapped call names its library without a folder, and belongs with what was sampled there. */
static void join_wrapped_modules(const struct profile *profile, uint32_t *groups)
{
    const struct symbol *symbols = profile->symbols.items;
    text_id bare = NO_TEXT, whole = NO_TEXT;
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        if (symbols[i].kind != SYMBOL_WRAPPED)
            continue;
        if (symbols[i].module != bare) {
            bare = whole = symbols[i].module;
            ARRAY_EACH(other, profile->symbols)
                if (other->module != bare && strcmp(path_base(profile_text(profile, other->module)),
                                                    profile_text(profile, bare)) == 0)
                    whole = other->module;
        }
        groups[i] = whole;
    }
}

static void print_groups(struct view *view, const struct thread *tree, enum group_kind kind)
{
    const struct profile *profile = view->profile;
    uint32_t *groups = allocate(profile->symbols.count, sizeof *groups);
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        groups[i] = kind == GROUP_FUNCTION ? i : group_text(&profile->symbols.items[i], kind);
    if (kind == GROUP_MODULE)
        join_wrapped_modules(profile, groups);
    uint32_t count = kind == GROUP_FUNCTION ? profile->symbols.count : profile->texts.count + 1;
    struct function_table functions =
        function_table_group(profile, tree, &view->metric, groups, count);
    free(groups);

    struct list list = list_of(view, tree, &functions, kind);
    choose_functions(&list);
    sum_rows(&list);
    struct table table = {0};
    for (uint32_t place = 0; place < list.shown.count; place++)
        add_row(&list, &table, place, NULL);
    add_others(&list, &table);
    view_print_table(view, &table);
    list_free(&list);
    function_table_free(&functions);
}

void view_flat(struct view *view, struct thread *tree)
{
    print_groups(view, tree, GROUP_FUNCTION);
}

void view_files(struct view *view, struct thread *tree)
{
    print_groups(view, tree, GROUP_FILE);
}

void view_modules(struct view *view, struct thread *tree)
{
    print_groups(view, tree, GROUP_MODULE);
}

void row_add_group(struct view *view, struct table *table, const struct thread *tree,
                   const struct function_table *functions, uint32_t function, char *rollup)
{
    struct list list = list_of(view, tree, functions, rollup ? GROUP_ROLLUP : GROUP_FUNCTION);
    *ARRAY_ADD(list.shown) = function;
    sum_rows(&list);
    add_row(&list, table, 0, rollup);
    list_free(&list);
}
