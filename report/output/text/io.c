/* Files and sockets by the time of their calls, each with the paths that took longest. */
#include "base/abbreviate.h"
#include "base/text.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>

enum {
    USUAL_FILES = 20,
    USUAL_PATHS = 3
};

/* Of one file on one path, or with NO_NODE on all. */
struct file_use {
    text_id name;
    uint32_t node;
    uint64_t figures[FILE_FIGURES];
    uint64_t file_weight, weight; /* What rows are ordered by. */
};

typedef ARRAY(struct file_use) use_list;

bool check_io(struct view *view, struct error *error)
{
    return view->recorded[METRIC_IO_READ_BYTES] ||
           fail(error, "this profile has no I/O; record it with: treeprof run --with io");
}

/* Time, unless --metric asks for calls or bytes. */
static enum file_figure ordering_figure(const struct view *view)
{
    if (view->options->metric && view->chosen.kind == METRIC_CALLS)
        return FILE_CALLS;
    if (strcmp(view->chosen.name, metric_table[METRIC_IO_READ_BYTES].name) == 0)
        return FILE_READ_BYTES;
    bool by_writes = strcmp(view->chosen.name, metric_table[METRIC_IO_WRITE_BYTES].name) == 0;
    return by_writes ? FILE_WRITE_BYTES : FILE_WALL_NS;
}

/* Each file's sum comes before its paths. */
static int by_file_then_weight(const void *left, const void *right)
{
    const struct file_use *a = left, *b = right;
    if (a->file_weight != b->file_weight)
        return a->file_weight < b->file_weight ? 1 : -1;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->node < b->node) - (a->node > b->node);
}

/* The entry for this file and node. `latest` has each file's latest entry, plus one. */
static struct file_use *use_of(use_list *uses, uint32_t *latest, text_id name, uint32_t node)
{
    if (!latest[name] || uses->items[latest[name] - 1].node != node) {
        *ARRAY_ADD(*uses) = (struct file_use){.name = name, .node = node};
        latest[name] = uses->count;
    }
    return &uses->items[latest[name] - 1];
}

static void add_amount(struct file_use *use, const struct amount *amount)
{
    uint64_t *figure = &use->figures[amount->kind - AMOUNT_FILE];
    *figure = add_saturating(*figure, amount->value);
}

static use_list list_uses(const struct view *view, const struct thread *tree)
{
    use_list uses = {0};
    uint32_t *on_path = allocate((size_t)view->profile->texts.count + 1, sizeof *on_path);
    uint32_t *on_all = allocate((size_t)view->profile->texts.count + 1, sizeof *on_all);
    for (uint32_t node = 0; node < tree->nodes.count; node++) {
        for (uint32_t link = tree->nodes.items[node].amounts; link;) {
            const struct amount *amount = &tree->amounts.items[link - 1];
            if (amount->kind >= AMOUNT_FILE) {
                add_amount(use_of(&uses, on_path, amount->key, node), amount);
                add_amount(use_of(&uses, on_all, amount->key, NO_NODE), amount);
            }
            link = amount->next;
        }
    }
    enum file_figure figure = ordering_figure(view);
    ARRAY_EACH(use, uses) {
        use->weight = use->figures[figure];
        use->file_weight = uses.items[on_all[use->name] - 1].figures[figure];
    }
    if (uses.count)
        qsort(uses.items, uses.count, sizeof *uses.items, by_file_then_weight);
    free(on_path);
    free(on_all);
    return uses;
}

static struct figure bytes_if_any(uint64_t bytes)
{
    return bytes ? figure_bytes(bytes) : (struct figure){""};
}

static void add_row(const struct view *view, struct table *table, const struct thread *tree,
                    const struct file_use *use, uint64_t whole)
{
    bool is_file = use->node == NO_NODE;
    char *label = is_file ? text_printable(profile_text(view->profile, use->name),
                                           profile_text_length(view->profile, use->name))
                          : view_path(view, tree, use->node);
    const uint64_t *figures = use->figures;
    table_row(table, !is_file, is_file ? view_colour(view, use->weight, whole) : NULL);
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS, figure_percent(use->weight, whole).text);
    table_cell(table, "time", COLUMN_FIGURE, NEED_ALWAYS, figure_time(figures[FILE_WALL_NS]).text);
    table_cell(table, "calls", COLUMN_FIGURE, NEED_ALWAYS, figure_count(figures[FILE_CALLS]).text);
    table_cell(table, "read", COLUMN_FIGURE, NEED_ALWAYS,
               bytes_if_any(figures[FILE_READ_BYTES]).text);
    table_cell(table, "written", COLUMN_FIGURE, NEED_ALWAYS,
               bytes_if_any(figures[FILE_WRITE_BYTES]).text);
    table_cell(table, "file or socket", COLUMN_NAME, NEED_ALWAYS, label);
    if (!is_file)
        table_link_path(table, tree, use->node);
    free(label);
}

void view_io(struct view *view, struct thread *tree)
{
    use_list uses = list_uses(view, tree);
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_FILES : view->options->limit;
    uint32_t path_limit = limit ? USUAL_PATHS : 0, files = 0;
    uint64_t whole = 0;
    ARRAY_EACH(use, uses)
        whole = add_saturating(whole, use->node == NO_NODE ? use->weight : 0);
    struct table table = {0};
    for (uint32_t first = 0, paths; first < uses.count; first += 1 + paths) {
        for (paths = 0;
             first + 1 + paths < uses.count && uses.items[first + 1 + paths].node != NO_NODE;)
            paths++;
        if (!view_within(files++, limit))
            continue;
        add_row(view, &table, tree, &uses.items[first], whole);
        uint32_t shown = 0;
        for (; shown < paths && view_within(shown, path_limit); shown++)
            add_row(view, &table, tree, &uses.items[first + 1 + shown], whole);
        if (shown < paths)
            table_remark(&table, 1,
                         format_text("and %u more path%s (--limit 0)", paths - shown,
                                     plural(paths - shown)));
    }
    if (limit && files > limit)
        table_remark(&table, 0, format_text("and %u more (--limit 0)", files - limit));
    if (uses.count)
        view_print_table(view, &table);
    else
        view_print(view, "No file or socket was used.");
    free(uses.items);
}

static void summarise_uses(struct summary *summary, const use_list *uses)
{
    enum {
        WIDEST_FILE = 40
    };
    struct file_use all = {0};
    const struct file_use *longest = uses->items;
    ARRAY_EACH(use, *uses) {
        for (int i = 0; use->node == NO_NODE && i < FILE_FIGURES; i++)
            all.figures[i] = add_saturating(all.figures[i], use->figures[i]);
        longest = use->figures[FILE_WALL_NS] > longest->figures[FILE_WALL_NS] ? use : longest;
    }
    char *name = datum_label(summary->view->profile, (struct datum){longest->name, DATUM_STRING},
                             NAME_PRINTABLE);
    char *brief = abbreviate(name, WIDEST_FILE);
    const uint64_t *sums = all.figures;
    summary_say(
        summary,
        "I/O: %s read and %s written, in %s call%s that took %s. The largest part, %s, was on %s.",
        figure_bytes(sums[FILE_READ_BYTES]).text, figure_bytes(sums[FILE_WRITE_BYTES]).text,
        figure_count(sums[FILE_CALLS]).text, plural(sums[FILE_CALLS]),
        figure_time(sums[FILE_WALL_NS]).text,
        figure_percent(longest->figures[FILE_WALL_NS], sums[FILE_WALL_NS]).text, brief);
    summary_suggest(summary, summary_share(summary, sums[FILE_WALL_NS]),
                    "see the files and sockets", "--view io");
    free(name);
    free(brief);
}

void summarise_io(struct summary *summary)
{
    if (!summary->view->recorded[METRIC_IO_READ_BYTES])
        return;
    use_list uses = list_uses(summary->view, summary->tree);
    if (uses.count)
        summarise_uses(summary, &uses);
    else
        summary_say(summary, "I/O: no file or socket was used.");
    free(uses.items);
}
