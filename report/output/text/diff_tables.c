#include "report/output/text/diff_tables.h"

#include "base/text.h"
#include "report/model/names.h"

#include <stdlib.h>

enum {
    MOST_PATH_NAMES = 12
};

struct table_builder {
    const struct diff *diff;
    const struct diff_style *style;
    struct diff_tables result;
};

/* Gives the figure that a table shows for a path or a function, or NULL to leave it out. */
typedef const struct change *chooser(const struct diff *diff, const struct diff_row *row);

static const struct change *if_changed(const struct change *change)
{
    return change_size(change) != 0 ? change : NULL;
}

static const struct change *changed_self(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return if_changed(&row->self);
}

static const struct change *changed_total(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return if_changed(&row->total);
}

static const struct change *changed_path(const struct diff *diff, const struct diff_row *row)
{
    return row->present[BEFORE] && row->present[AFTER] ? changed_self(diff, row) : NULL;
}

/* Only the top of a subtree that came or went. */
static const struct change *added_or_removed(const struct diff *diff, const struct diff_row *row)
{
    uint32_t parent = diff->tree.nodes.items[row - diff->paths].parent;
    const struct diff_row *above = parent == NO_NODE ? &diff->whole : &diff->paths[parent];
    bool is_top = row->present[BEFORE] != row->present[AFTER] &&
                  above->present[BEFORE] == above->present[AFTER];
    return is_top ? &row->total : NULL;
}

static const struct change *with_verdict(const struct diff_row *row, enum verdict verdict)
{
    if (row->verdict != verdict)
        return NULL;
    return row->in_self ? &row->self : &row->total;
}

static const struct change *regressed_itself(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return row->in_self ? with_verdict(row, VERDICT_REGRESSED) : NULL;
}

static const struct change *regressed_below(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return row->in_self ? NULL : with_verdict(row, VERDICT_REGRESSED);
}

static const struct change *unsure(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return with_verdict(row, VERDICT_UNSURE);
}

static char *label_of(const struct table_builder *builder, const struct node *node)
{
    const struct profile *names = &builder->diff->names;
    char *label =
        node_label(names, node, NAME_PRINTABLE | (builder->style->full_names ? 0 : NAME_SHORT));
    if (names->symbols.items[node->symbol].file == NO_TEXT)
        return label;
    char *file = symbol_location(names, node->symbol, NAME_PRINTABLE);
    char *both = format_text("%s (%s)", label, file);
    free(file);
    free(label);
    return both;
}

static char *path_label(const struct table_builder *builder, uint32_t path)
{
    const struct node *nodes = builder->diff->tree.nodes.items;
    char *text = label_of(builder, &nodes[path]);
    for (int names = 1; nodes[path].parent != NO_NODE && names <= MOST_PATH_NAMES; names++) {
        path = nodes[path].parent;
        char *name = names < MOST_PATH_NAMES ? label_of(builder, &nodes[path]) : copy_text("...");
        char *longer = format_text("%s > %s", name, text);
        free(name);
        free(text);
        text = longer;
    }
    return text;
}

struct choice {
    uint32_t row;
    const struct change *change;
};

/* Changes beyond their noise come first. */
static int by_weight(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (change_is_noise(a->change) != change_is_noise(b->change))
        return change_is_noise(a->change) ? 1 : -1;
    double size_a = fabs(change_size(a->change)), size_b = fabs(change_size(b->change));
    if (size_a != size_b)
        return size_a < size_b ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Returns the label of its first line, or NULL if there is nothing to show. */
static const char *add_table(struct table_builder *builder, const char *title, bool of_paths,
                             chooser *choose)
{
    const struct diff *diff = builder->diff;
    const struct diff_row *rows = of_paths ? diff->paths : diff->functions;
    uint32_t count = of_paths ? diff->tree.nodes.count : diff->names.symbols.count;
    ARRAY(struct choice) chosen = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct change *change = choose(diff, &rows[i]);
        if (change)
            *ARRAY_ADD(chosen) = (struct choice){i, change};
    }
    if (chosen.count == 0)
        return NULL;
    qsort(chosen.items, chosen.count, sizeof *chosen.items, by_weight);

    struct diff_table table = {title, of_paths ? "path" : "function", of_paths, {0}, 0};
    uint32_t limit = builder->style->limit;
    table.left_out = limit && chosen.count > limit ? chosen.count - limit : 0;
    chosen.count -= table.left_out;
    ARRAY_EACH(choice, chosen) {
        struct table_line line = table_line_of(diff, &rows[choice->row], choice->change);
        line.label = of_paths ? path_label(builder, choice->row)
                              : label_of(builder, &(struct node){.symbol = choice->row});
        *ARRAY_ADD(table.lines) = line;
    }
    free(chosen.items);
    *ARRAY_ADD(builder->result.tables) = table;
    return table.lines.items ? table.lines.items[0].label : NULL;
}

static void add_whole(struct table_builder *builder)
{
    const struct diff *diff = builder->diff;
    struct diff_table table = {.title = "Whole run", .subject = ""};
    struct table_line *line = ARRAY_ADD(table.lines);
    *line = table_line_of(diff, &diff->whole, &diff->whole.total);
    line->label = copy_text("all threads");
    *ARRAY_ADD(builder->result.tables) = table;
}

static char *add_gate(struct table_builder *builder)
{
    const struct diff *diff = builder->diff;
    const char *any_unsure =
        add_table(builder, "Above the threshold, but within the noise", false, unsure);
    const char *caller =
        add_table(builder, "Regressions in total, with callees", false, regressed_below);
    const char *culprit = add_table(builder, "Regressions in self", false, regressed_itself);
    const char *noise = diff_has_noise(diff) ? " and the noise" : "";
    double threshold = diff->settings.fail_above;
    if (diff_regressed(diff)) {
        culprit = culprit ? culprit : caller;
        return format_text("FAIL: regression in %s: it rose by more than %g%%%s.",
                           culprit ? culprit : "the whole run", threshold, noise);
    }
    return format_text("PASS: no function that matters rose by more than %g%%%s.%s", threshold,
                       noise, any_unsure ? " More runs would settle those within the noise." : "");
}

static char *printable(char *text)
{
    char *result = text_printable(text, strlen(text));
    free(text);
    return result;
}

static char *heading(const struct diff *diff)
{
    const uint32_t *runs = diff->runs;
    return printable(format_text("%s per run, from %s (%u run%s) to %s (%u run%s)",
                                 diff->metric.name, diff->inputs[BEFORE], runs[BEFORE],
                                 runs[BEFORE] == 1 ? "" : "s", diff->inputs[AFTER], runs[AFTER],
                                 runs[AFTER] == 1 ? "" : "s"));
}

struct diff_tables diff_tables_build(const struct diff *diff, const struct diff_style *style)
{
    struct table_builder builder = {diff, style, {.heading = heading(diff)}};
    add_whole(&builder);
    add_table(&builder, "Functions, self", false, changed_self);
    add_table(&builder, "Functions, total with callees", false, changed_total);
    add_table(&builder, "Paths, self", true, changed_path);
    add_table(&builder, "Added and removed paths, total", true, added_or_removed);
    if (diff_has_gate(diff))
        builder.result.verdict = add_gate(&builder);
    ARRAY_EACH(note, diff->notes)
        *ARRAY_ADD(builder.result.notes) = text_printable(*note, strlen(*note));
    if (!diff_has_noise(diff) && diff->metric.unit == UNIT_NANOSECONDS)
        *ARRAY_ADD(builder.result.notes) =
            copy_text("With one run on each side the noise is unknown: compare folders of runs.");
    return builder.result;
}

void diff_tables_free(struct diff_tables *tables)
{
    ARRAY_EACH(table, tables->tables) {
        ARRAY_EACH(line, table->lines)
            free(line->label);
        free(table->lines.items);
    }
    free(tables->tables.items);
    string_list_free(&tables->notes);
    free(tables->heading);
    free(tables->verdict);
}

char *diff_verdict(const struct diff *diff, const struct diff_style *style)
{
    struct table_builder builder = {.diff = diff, .style = style};
    char *verdict = add_gate(&builder);
    diff_tables_free(&builder.result);
    return verdict;
}
