/* What held the heap at its peak, what holds it at the end, and what churned it. */
#include "report/model/children.h"
#include "report/output/text/view.h"

#include <stdlib.h>

enum {
    USUAL_FUNCTIONS = 5,
    USUAL_PATHS = 5
};

/* One metric's table: the functions that allocated, each with its largest paths. */
struct section {
    struct view *view;
    const struct thread *tree;
    const struct metric *metric;
    const struct metric *beside; /* Shown in a second column, unless it is NULL. */
    const char *title, *beside_title;
    uint64_t whole;
    struct table table;
};

struct figures {
    uint64_t value, beside;
    uint32_t flags;
};

bool check_heap(struct view *view, struct error *error)
{
    return view->recorded[METRIC_PEAK_BYTES] ||
           fail(error, "this profile has no heap; record it with: treeprof run --with heap");
}

static struct figure marked(struct view *view, const struct metric *metric, uint64_t value,
                            uint32_t flags)
{
    return view_marked(view, marks_of_self(metric, flags), figure_of(metric->unit, value));
}

static void add_node(const struct section *section, struct figures *sum, uint32_t node)
{
    sum->value = add_saturating(sum->value, metric_self(section->metric, section->tree, node));
    if (section->beside)
        sum->beside =
            add_saturating(sum->beside, metric_self(section->beside, section->tree, node));
    sum->flags |= section->tree->nodes.items[node].flags;
}

/* Frees `label`. */
static void add_row(struct section *section, uint32_t depth, struct figures figures, char *label)
{
    struct view *view = section->view;
    struct table *table = &section->table;
    table_row(table, depth, depth ? NULL : view_colour(view, figures.value, section->whole));
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS,
               figure_percent(figures.value, section->whole).text);
    table_cell(table, section->title, COLUMN_FIGURE, NEED_ALWAYS,
               marked(view, section->metric, figures.value, figures.flags).text);
    if (section->beside)
        table_cell(table, section->beside_title, COLUMN_FIGURE, NEED_USUAL,
                   marked(view, section->beside, figures.beside, figures.flags).text);
    table_cell(table, "function < callers", COLUMN_NAME, NEED_ALWAYS, label);
    free(label);
}

/* `nodes` are all that have a value, largest first. */
static void add_function(struct section *section, uint32_t symbol, const uint32_t *nodes,
                         uint32_t count)
{
    const struct view *view = section->view;
    ARRAY(uint32_t) paths = {0};
    struct figures sum = {0};
    for (const uint32_t *node = nodes; node < nodes + count; node++) {
        if (section->tree->nodes.items[*node].symbol == symbol) {
            *ARRAY_ADD(paths) = *node;
            add_node(section, &sum, *node);
        }
    }
    if (paths.count > 1) {
        add_row(section, 0, sum, symbol_label(view->profile, symbol, view->name_style));
        table_link_function(&section->table, symbol);
    }
    struct figures rest = {0};
    uint32_t shown = 0;
    ARRAY_EACH(node, paths) {
        struct figures path = {0};
        add_node(section, &path, *node);
        if (shown && (!view_within(shown, view->options->limit ? USUAL_PATHS : 0) ||
                      view_hides(view, path.value, section->whole))) {
            add_node(section, &rest, *node);
            continue;
        }
        add_row(section, paths.count > 1, path, view_path(view, section->tree, *node));
        table_link_path(&section->table, section->tree, *node);
        shown++;
    }
    if (shown < paths.count)
        add_row(section, 1, rest,
                format_text("[%s more path%s]", figure_count(paths.count - shown).text,
                            plural(paths.count - shown)));
    free(paths.items);
}

static void print_section(struct section section)
{
    const struct thread *tree = section.tree;
    struct view *view = section.view;
    uint64_t *of_node = allocate(tree->nodes.count, sizeof *of_node);
    uint64_t *of_symbol = allocate(view->profile->symbols.count, sizeof *of_symbol);
    ARRAY(uint32_t) nodes = {0}, symbols = {0};
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t symbol = tree->nodes.items[i].symbol;
        of_node[i] = metric_self(section.metric, tree, i);
        if (!of_node[i])
            continue;
        *ARRAY_ADD(nodes) = i;
        if (!of_symbol[symbol])
            *ARRAY_ADD(symbols) = symbol;
        of_symbol[symbol] = add_saturating(of_symbol[symbol], of_node[i]);
    }
    sort_by_value(nodes.items, nodes.count, of_node);
    sort_by_value(symbols.items, symbols.count, of_symbol);

    section.whole = metric_sum(section.metric, tree);
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_FUNCTIONS : view->options->limit;
    uint32_t shown = 0;
    for (; shown < symbols.count && view_within(shown, limit) &&
           (!shown || !view_hides(view, of_symbol[symbols.items[shown]], section.whole));
         shown++)
        add_function(&section, symbols.items[shown], nodes.items, nodes.count);
    if (shown < symbols.count)
        table_remark(&section.table, 0,
                     format_text("and %u more function%s (--limit 0 --hide-below 0)",
                                 symbols.count - shown, plural(symbols.count - shown)));
    if (shown)
        view_print_table(view, &section.table);
    free(of_node);
    free(of_symbol);
    free(nodes.items);
    free(symbols.items);
}

static struct figure sum_of(struct view *view, const struct thread *tree, enum metric_id id)
{
    const struct metric *metric = view->recorded[id];
    return metric ? marked(view, metric, metric_sum(metric, tree), view->whole_flags)
                  : figure_count(0);
}

/* Only after a whole exit has the program had its chance to free everything. */
const char *heap_words_for_live(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (!process->complete)
            return process->running ? "Live now" : "Live at the end of the profile";
    return "Leaked at exit";
}

void view_heap(struct view *view, struct thread *tree)
{
    const struct metric *const *recorded = view->recorded;
    view_print(view, "At the peak: %s%s", sum_of(view, tree, METRIC_PEAK_BYTES).text,
               view->profile->processes.count > 1 ? ", the sum of each process's own peak" : "");
    print_section((struct section){view, tree, recorded[METRIC_PEAK_BYTES], .title = "bytes"});
    if (!recorded[METRIC_LIVE_BYTES] || !recorded[METRIC_TEMPORARY_COUNT])
        return;

    fputc('\n', view->out);
    bool is_one = recorded[METRIC_LIVE_COUNT] && metric_sum(recorded[METRIC_LIVE_COUNT], tree) == 1;
    view_print(view, "%s: %s in %s block%s", heap_words_for_live(view->profile),
               sum_of(view, tree, METRIC_LIVE_BYTES).text,
               sum_of(view, tree, METRIC_LIVE_COUNT).text, is_one ? "" : "s");
    print_section((struct section){view, tree, recorded[METRIC_LIVE_BYTES],
                                   recorded[METRIC_LIVE_COUNT], "bytes", .beside_title = "blocks"});
    if (recorded[METRIC_RUNTIME_BYTES] && metric_sum(recorded[METRIC_RUNTIME_BYTES], tree))
        view_print(view, "Not counted: %s that the C and C++ runtimes keep for good.",
                   sum_of(view, tree, METRIC_RUNTIME_BYTES).text);

    fputc('\n', view->out);
    view_print(view, "Temporary: %s of %s allocations were freed before their thread's next",
               sum_of(view, tree, METRIC_TEMPORARY_COUNT).text,
               sum_of(view, tree, METRIC_ALLOC_COUNT).text);
    print_section((struct section){view, tree, recorded[METRIC_TEMPORARY_COUNT],
                                   recorded[METRIC_ALLOC_COUNT], "temporary",
                                   .beside_title = "allocations"});
}
