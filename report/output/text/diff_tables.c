#include "report/output/text/diff_tables.h"

#include "base/text.h"
#include "report/model/names.h"

#include <stdlib.h>

enum {
    MOST_PATH_NAMES = 12,
    NEGLIGIBLE_PERCENT = 1
};

struct table_builder {
    const struct diff *diff;
    const struct diff_style *style;
    struct diff_tables result;
    double negligible; /* A smaller change gets no row. */
    bool has_negligible;
};

/* Gives the figure that a table shows for a path or a function, or NULL to leave it out. */
typedef const struct change *chooser(const struct diff *diff, const struct diff_row *row);

static const struct change *if_changed(const struct change *change)
{
    return change_size(change) != 0 ? change : NULL;
}

static const struct change *any_total(const struct diff *diff, const struct diff_row *row)
{
    (void)diff;
    return &row->total;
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

static char *printable(char *text)
{
    char *result = text_printable(text, strlen(text));
    free(text);
    return result;
}

static char *label_of(const struct diff *diff, const struct diff_style *style,
                      const struct node *node)
{
    const struct profile *names = &diff->names;
    char *label = node_label(names, node, NAME_PRINTABLE | (style->full_names ? 0 : NAME_SHORT));
    if (names->symbols.items[node->symbol].file == NO_TEXT)
        return label;
    char *file = symbol_location(names, node->symbol, NAME_PRINTABLE);
    char *both = format_text("%s (%s)", label, file);
    free(file);
    free(label);
    return both;
}

static char *path_label(const struct diff *diff, const struct diff_style *style, uint32_t path)
{
    const struct node *nodes = diff->tree.nodes.items;
    char *text = label_of(diff, style, &nodes[path]);
    for (int names = 1; nodes[path].parent != NO_NODE && names <= MOST_PATH_NAMES; names++) {
        path = nodes[path].parent;
        char *name =
            names < MOST_PATH_NAMES ? label_of(diff, style, &nodes[path]) : copy_text("...");
        char *longer = format_text("%s > %s", name, text);
        free(name);
        free(text);
        text = longer;
    }
    return text;
}

enum row_kind {
    ROW_FUNCTION,
    ROW_PATH,
    ROW_GROUP
};

struct choice {
    const struct diff *diff; /* Or one of its groups. */
    const struct diff_row *row;
    const struct change *change;
    double size;
};

typedef ARRAY(struct choice) choices;

/* Changes beyond their noise come first. */
static int by_weight(const void *left, const void *right)
{
    const struct choice *a = left, *b = right;
    if (change_is_noise(a->change) != change_is_noise(b->change))
        return change_is_noise(a->change) ? 1 : -1;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    if (a->diff != b->diff)
        return a->diff > b->diff ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

static void choose_in(choices *chosen, const struct diff *diff, enum row_kind kind, chooser *choose)
{
    if (!diff->is_compared)
        return;
    const struct diff_row *rows[] = {diff->functions, diff->paths, &diff->whole};
    const uint32_t counts[] = {diff->names.symbols.count, diff->tree.nodes.count, 1};
    /* A small group matters as much as a large one. */
    double scale = diff->name ? fmax(diff->whole.total.value[BEFORE], 1) : 1;
    for (const struct diff_row *row = rows[kind]; row < rows[kind] + counts[kind]; row++) {
        const struct change *change = choose(diff, row);
        if (change)
            *ARRAY_ADD(*chosen) =
                (struct choice){diff, row, change, fabs(change_size(change)) / scale};
    }
}

/* From the diff and all its groups, the weightiest first. */
static choices choose_rows(const struct diff *diff, enum row_kind kind, chooser *choose)
{
    choices chosen = {0};
    choose_in(&chosen, diff, kind, choose);
    ARRAY_EACH(group, diff->groups)
        choose_in(&chosen, group, kind, choose);
    if (chosen.count > 0)
        qsort(chosen.items, chosen.count, sizeof *chosen.items, by_weight);
    return chosen;
}

static char *function_label(const struct choice *choice, const struct diff_style *style)
{
    uint32_t symbol = (uint32_t)(choice->row - choice->diff->functions);
    return label_of(choice->diff, style, &(struct node){.symbol = symbol});
}

static char *row_label(const struct choice *choice, const struct diff_style *style,
                       enum row_kind kind)
{
    const struct diff *diff = choice->diff;
    if (kind == ROW_GROUP)
        return printable(copy_text(diff->name));
    char *label = kind == ROW_PATH ? path_label(diff, style, (uint32_t)(choice->row - diff->paths))
                                   : function_label(choice, style);
    if (!diff->name)
        return label;
    char *both = printable(format_text("%s > %s", diff->name, label));
    free(label);
    return both;
}

static void identify(struct table_line *line, const struct choice *choice, enum row_kind kind)
{
    const struct diff *diff = line->diff = choice->diff;
    line->symbol = line->path = NO_NODE;
    if (kind == ROW_GROUP)
        return;
    if (kind == ROW_PATH)
        line->path = (uint32_t)(choice->row - diff->paths);
    line->symbol = kind == ROW_PATH ? diff->tree.nodes.items[line->path].symbol
                                    : (uint32_t)(choice->row - diff->functions);
    line->whole_name =
        profile_text(&diff->names, diff->names.symbols.items[line->symbol].shown_name);
}

static void add_table(struct table_builder *builder, const char *title, enum row_kind kind,
                      chooser *choose)
{
    static const char *const subjects[] = {"function", "path", "group"};
    choices chosen = choose_rows(builder->diff, kind, choose);
    struct diff_table table = {.title = title, .subject = subjects[kind]};
    uint32_t limit = builder->style->limit;
    ARRAY_EACH(choice, chosen) {
        builder->has_negligible |= choice->size < builder->negligible;
        if (choice->size < builder->negligible || (limit && table.lines.count == limit)) {
            table.left_out++;
            continue;
        }
        struct table_line line = table_line_of(choice->diff, choice->row, choice->change);
        line.label = row_label(choice, builder->style, kind);
        identify(&line, choice, kind);
        *ARRAY_ADD(table.lines) = line;
    }
    free(chosen.items);
    if (table.lines.count)
        *ARRAY_ADD(builder->result.tables) = table;
}

/* Changes within their noise set no measure for those beyond it. A leak matters however small. */
static double negligible_change(const struct diff *diff)
{
    if (diff->metric.kind == METRIC_RECORDED && metric_info(diff->metric.name)->is_level)
        return 0;
    choices chosen = choose_rows(diff, ROW_FUNCTION, changed_self);
    double largest = chosen.count ? chosen.items[0].size : 0;
    free(chosen.items);
    return largest * NEGLIGIBLE_PERCENT / 100;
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

/* Of a diff that regressed, and has no groups. */
static char *culprit_of(const struct diff *diff, const struct diff_style *style)
{
    choices chosen = choose_rows(diff, ROW_FUNCTION, regressed_itself);
    if (chosen.count == 0)
        chosen = choose_rows(diff, ROW_FUNCTION, regressed_below);
    char *label = chosen.count ? function_label(chosen.items, style) : copy_text("the whole run");
    free(chosen.items);
    return label;
}

static void put_culprits(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    uint32_t count = 0;
    ARRAY_EACH(group, diff->groups) {
        if (!diff_regressed(group) || (++count > style->limit && style->limit))
            continue;
        char *culprit = culprit_of(group, style);
        fprintf(out, "%s%s (%s)", count > 1 ? ", " : "", group->name, culprit);
        free(culprit);
    }
    if (style->limit && count > style->limit)
        fprintf(out, " and %u more", count - style->limit);
    char *culprit = count ? NULL : culprit_of(diff, style);
    fprintf(out, "%s: %s", culprit ? culprit : "", count > 1 ? "each" : "it");
    free(culprit);
}

static void put_scope(FILE *out, const struct diff *diff)
{
    uint32_t compared = 0;
    ARRAY_EACH(group, diff->groups)
        compared += group->is_compared;
    if (compared < diff->groups.count)
        fprintf(out, " Only %u of %u groups could be compared.", compared, diff->groups.count);
}

char *diff_verdict(const struct diff *diff, const struct diff_style *style)
{
    char *text;
    size_t length;
    FILE *out = text_stream_open(&text, &length);
    const char *noise = diff_has_noise(diff) ? " and the noise" : "";
    double threshold = diff->settings.fail_above;
    if (diff_passes(diff)) {
        choices within_noise = choose_rows(diff, ROW_FUNCTION, unsure);
        fprintf(out, "PASS: no function that matters rose by more than %g%%%s.%s", threshold, noise,
                within_noise.count ? " More runs would settle those within the noise." : "");
        free(within_noise.items);
        put_scope(out, diff);
    } else if (diff_regressed(diff)) {
        fputs("FAIL: regression in ", out);
        put_culprits(out, diff, style);
        fprintf(out, " rose by more than %g%%%s.%s", threshold, noise,
                diff->unjudged.count ? " " : "");
    }
    fputs(diff->unjudged.count ? "NOT JUDGED:" : "", out);
    for (uint32_t i = 0; i < diff->unjudged.count && (i < style->limit || !style->limit); i++)
        fprintf(out, "%s %s", i ? " Also" : "", diff->unjudged.items[i]);
    if (style->limit && diff->unjudged.count > style->limit)
        fprintf(out, " And %u more.", diff->unjudged.count - style->limit);
    if (fclose(out) != 0)
        memory_exhausted();
    return printable(text);
}

static struct figure runs_of(const struct diff *diff, enum side side)
{
    uint32_t most = diff->runs[side], least = most;
    ARRAY_EACH(group, diff->groups)
        if (group->is_compared && group->runs[side] < least)
            least = group->runs[side];
    struct figure runs;
    if (least < most)
        (void)snprintf(runs.text, sizeof runs.text, "%u to %u runs", least, most);
    else
        (void)snprintf(runs.text, sizeof runs.text, "%u run%s", most, most == 1 ? "" : "s");
    return runs;
}

static char *heading(const struct diff *diff)
{
    bool has_groups = diff->settings.by;
    return printable(format_text(
        "%s per run%s%s, from %s (%s) to %s (%s)", diff->metric.name, has_groups ? " of each " : "",
        has_groups ? diff_group_noun(diff) : "", diff->inputs[BEFORE], runs_of(diff, BEFORE).text,
        diff->inputs[AFTER], runs_of(diff, AFTER).text));
}

static bool lacks_noise(const struct diff *diff)
{
    ARRAY_EACH(group, diff->groups)
        if (group->is_compared && !diff_has_noise(group))
            return true;
    return !diff_has_noise(diff);
}

struct diff_tables diff_tables_build(const struct diff *diff, const struct diff_style *style)
{
    struct table_builder builder = {.diff = diff, .style = style, .result.heading = heading(diff)};
    if (diff->settings.by)
        add_table(&builder, "Whole runs", ROW_GROUP, any_total);
    else
        add_whole(&builder);
    builder.negligible = style->limit ? negligible_change(diff) : 0;
    add_table(&builder, "Functions, self", ROW_FUNCTION, changed_self);
    if (!diff->settings.by) {
        add_table(&builder, "Functions, total with callees", ROW_FUNCTION, changed_total);
        add_table(&builder, "Paths, self", ROW_PATH, changed_path);
    }
    add_table(&builder, "Added and removed paths, total", ROW_PATH, added_or_removed);
    builder.negligible = 0; /* The gate has its own limits. */
    if (builder.has_negligible)
        string_list_format(&builder.result.notes,
                           "Changes under %d%% of the largest are left out; --limit 0 shows all.",
                           NEGLIGIBLE_PERCENT);
    builder.result.first_of_gate = builder.result.tables.count;
    if (diff_has_gate(diff)) {
        add_table(&builder, "Above the threshold, but within the noise", ROW_FUNCTION, unsure);
        add_table(&builder, "Regressions in total, with callees", ROW_FUNCTION, regressed_below);
        add_table(&builder, "Regressions in self", ROW_FUNCTION, regressed_itself);
        builder.result.verdict = diff_verdict(diff, style);
    }
    ARRAY_EACH(note, diff->notes)
        *ARRAY_ADD(builder.result.notes) = text_printable(*note, strlen(*note));
    if (lacks_noise(diff) && diff->metric.unit == UNIT_NANOSECONDS)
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
