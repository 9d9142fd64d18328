/* The page of a diff. Its two metrics are one figure after and before, and its views are groups. */
#include "report/output/export/html/page_data.h"
#include "report/output/export/words.h"
#include "report/output/text/diff_tables.h"

#include <stdlib.h>

enum {
    MOST_GROUPS = 1000,
    MOST_SUMMARY_BYTES = 1000000
};

static const enum side metric_sides[SIDES] = {AFTER, BEFORE};

struct page_group {
    const struct diff *diff, *whole_diff;
    struct page_names names;
    /* For each path, summed from self values, because totals over trimmed runs need not nest. */
    struct change *widths, whole;
    struct page_list *nodes;
    uint32_t *places; /* Each path's in that list, plus one; 0 until it is written. */
    bool *is_linked;
};

struct path_link {
    const struct page_group *group;
    uint32_t path;
};

struct page_diff {
    struct page page;
    const struct diff *diff;
    ARRAY(struct page_group) groups; /* Those that have figures. */
    ARRAY(struct path_link) links;
};

static void write_sides(const struct page_group *group, struct json *json,
                        const struct change *change, unsigned marks)
{
    struct page_figures figures = {0};
    for (int m = 0; m < SIDES; m++) {
        figures.values[m] = (uint64_t)fmin(fmax(round(change->value[metric_sides[m]]), 0), 0x1p63);
        figures.marks[m] = (uint8_t)marks;
    }
    page_write_figures(group->names.page, json, &figures);
}

static void write_cells(struct json *json, const struct diff *diff, const struct table_line *line)
{
    for (enum diff_column column = 0; column < COLUMNS; column++)
        if (column_is_shown(diff, column))
            json_string(json, NULL, line->cells[column].text);
}

static void write_change(const struct page_group *group, struct json *json, const char *key,
                         const struct diff_row *row, const struct change *change)
{
    struct table_line line = table_line_of(group->diff, row, change);
    json_open_object(json, key);
    json_open_array(json, "cells");
    write_cells(json, group->whole_diff, &line);
    json_close_array(json);
    json_signed(json, "direction", line.direction);
    json_close_object(json);
}

static void write_extras(const struct page_group *group, struct json *json,
                         const struct diff_row *row)
{
    json_open_object(json, NULL);
    json_open_object(json, "change");
    write_change(group, json, "self", row, &row->self);
    write_change(group, json, "total", row, &row->total);
    json_close_object(json);
    json_close_object(json);
}

static void write_costs(struct page_group *group, struct json *json, const struct node *node,
                        const struct diff_row *row, const struct change *total)
{
    json_unsigned(json, NULL, page_label(&group->names, node->symbol, node_tag(node)));
    write_sides(group, json, total, diff_total_marks(group->diff, row));
    write_sides(group, json, &row->self, marks_of_self(&group->diff->metric, row->flags));
    json_unsigned(json, NULL, 0);
}

static void write_path(struct json *json, void *context, uint64_t item)
{
    struct page_group *group = context;
    const struct node *node = &group->diff->tree.nodes.items[item];
    group->places[item] = group->nodes->kept + 1;
    json_open_array(json, NULL);
    write_costs(group, json, node, &group->diff->paths[item], &group->widths[item]);
    json_unsigned(json, NULL, node->parent == NO_NODE ? 0 : group->places[node->parent]);
    json_null(json, NULL);
    json_unsigned(json, NULL, 0);
    write_extras(group, json, &group->diff->paths[item]);
    json_close_array(json);
}

static void write_function(struct json *json, void *context, uint64_t item)
{
    struct page_group *group = context;
    const struct diff_row *row = &group->diff->functions[item];
    json_open_array(json, NULL);
    write_costs(group, json, &(struct node){.symbol = (uint32_t)item}, row, &row->total);
    write_extras(group, json, row);
    json_close_array(json);
}

static double weight_of(const struct page_group *group, const struct change *change)
{
    double larger = fmax(change->value[BEFORE], change->value[AFTER]);
    return fmin(1, larger / fmax(1, fmax(group->whole.value[BEFORE], group->whole.value[AFTER])));
}

static void offer_paths(struct page *page, struct page_group *group, double importance)
{
    const struct thread *tree = &group->diff->tree;
    group->nodes = page_add_list(page, "nodes", write_path, group);
    uint32_t *depths = allocate(tree->nodes.count, sizeof *depths);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t parent = tree->nodes.items[i].parent;
        depths[i] = parent == NO_NODE ? 0 : depths[parent] + 1;
        if (depths[i] < DEEPEST_PATH)
            page_offer(&page->lists, group->nodes, i,
                       group->is_linked[i] ? 1 : importance * weight_of(group, &group->widths[i]));
        else
            group->nodes->left_out++;
    }
    free(depths);
}

static void add_view(struct page *page, struct page_group *group, double importance)
{
    const struct diff *diff = group->diff;
    json_open_object(&page->json, NULL);
    page_write_title(page, &page->json, "name", diff->name ? diff->name : "All threads");
    json_open_array(&page->json, "whole");
    write_sides(group, &page->json, &group->whole, diff_total_marks(diff, &diff->whole));
    json_close_array(&page->json);
    struct page_list *functions = page_add_list(page, "functions", write_function, group);
    for (uint32_t i = 0; i < diff->names.symbols.count; i++)
        if (diff->functions[i].present[BEFORE] || diff->functions[i].present[AFTER])
            page_offer(&page->lists, functions, i,
                       importance * fmax(page_share(1, diff->names.symbols.count),
                                         weight_of(group, &diff->functions[i].total)));
    offer_paths(page, group, importance);
    json_close_object(&page->json);
}

static void add_group(struct page_diff *source, const struct diff *diff)
{
    uint32_t count = diff->tree.nodes.count;
    struct page_group *group = ARRAY_ADD(source->groups);
    *group = (struct page_group){diff,
                                 source->diff,
                                 {.page = &source->page, .profile = &diff->names},
                                 .widths = allocate(count, sizeof *group->widths),
                                 .places = allocate(count, sizeof *group->places),
                                 .is_linked = allocate(count, sizeof *group->is_linked)};
    page_find_hints(&group->names, &diff->tree);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = diff->tree.nodes.items[i].parent;
        struct change *above = parent == NO_NODE ? &group->whole : &group->widths[parent];
        for (int side = 0; side < SIDES; side++) {
            group->widths[i].value[side] += fmax(round(diff->paths[i].self.value[side]), 0);
            above->value[side] += group->widths[i].value[side];
        }
    }
}

static void write_link(struct page_diff *source, const struct table_line *line)
{
    struct json *json = &source->page.json;
    ARRAY_EACH(group, source->groups) {
        if (group->diff != line->diff)
            continue;
        json_unsigned(json, "view", (uint64_t)(group - source->groups.items));
        if (line->symbol != NO_NODE)
            json_unsigned(json, "fn", page_label(&group->names, line->symbol, (struct datum){0}));
        if (line->path == NO_NODE)
            continue;
        json_unsigned(json, "link", source->links.count);
        *ARRAY_ADD(source->links) = (struct path_link){group, line->path};
        for (uint32_t i = line->path; i != NO_NODE; i = group->diff->tree.nodes.items[i].parent)
            group->is_linked[i] = true;
    }
}

static void write_column(struct json *json, const char *title, const char *kind)
{
    json_open_object(json, NULL);
    json_string(json, "title", title);
    json_string(json, "kind", kind);
    json_close_object(json);
}

static bool has_room(const struct page *page)
{
    return (size_t)ftell(page->json.out) + page->lists.bytes < MOST_SUMMARY_BYTES;
}

static void write_table(struct page_diff *source, const struct diff_table *table)
{
    struct json *json = &source->page.json;
    json_string(json, NULL, table->title);
    json_open_object(json, NULL);
    json_open_array(json, "columns");
    for (enum diff_column column = 0; column < COLUMNS; column++)
        if (column_is_shown(source->diff, column))
            write_column(json, column_titles[column], "figure");
    write_column(json, table->subject, "name");
    json_close_array(json);
    json_open_array(json, "rows");
    uint32_t written = 0;
    for (; written < table->lines.count && has_room(&source->page); written++) {
        const struct table_line *line = &table->lines.items[written];
        json_open_object(json, NULL);
        json_unsigned(json, "depth", 0);
        json_signed(json, "direction", line->direction);
        json_open_array(json, "cells");
        write_cells(json, source->diff, line);
        page_write_text(&source->page, json, NULL, line->label);
        json_close_array(json);
        write_link(source, line);
        json_close_object(json);
    }
    json_close_array(json);
    json_unsigned(json, "leftOut", table->left_out + table->lines.count - written);
    json_close_object(json);
}

/* The gate's tables come last in a terminal, where the eye lands. Here they come first. */
static void write_summary(struct page_diff *source, const struct diff_tables *tables)
{
    struct page *page = &source->page;
    json_open_array(&page->json, "reports");
    json_open_object(&page->json, NULL);
    json_string(&page->json, "view", "summary");
    json_string(&page->json, "title", "Summary");
    json_open_array(&page->json, "blocks");
    page_write_text(page, &page->json, NULL, tables->heading);
    for (uint32_t i = tables->tables.count; i-- > tables->first_of_gate;)
        write_table(source, &tables->tables.items[i]);
    for (uint32_t i = 0; i < tables->first_of_gate; i++)
        write_table(source, &tables->tables.items[i]);
    json_close_array(&page->json);
    json_close_object(&page->json);
    json_close_array(&page->json);
}

static void write_settings(struct page *page, const struct diff *diff, const char *verdict)
{
    struct json *json = &page->json;
    json_open_array(json, "metrics");
    for (int m = 0; m < SIDES; m++) {
        json_open_object(json, NULL);
        json_string(json, "name", metric_sides[m] == AFTER ? "after" : "before");
        json_string(json, "unit", unit_word(diff->metric.unit, "count"));
        json_bool(json, "counter", false);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_object(json, "diff");
    page_write_title(page, json, "metric", diff->metric.name);
    if (verdict)
        page_write_text(page, json, "verdict", verdict);
    json_bool(json, "passes", diff_passes(diff));
    json_open_array(json, "columns");
    for (enum diff_column column = 0; column < COLUMNS; column++)
        if (column_is_shown(diff, column))
            json_string(json, NULL, column_titles[column]);
    json_close_array(json);
    json_close_object(json);
}

static void add_groups(struct page_diff *source)
{
    uint32_t left_out = 0;
    ARRAY_EACH(group, source->diff->groups) {
        if (group->is_compared && source->groups.count < MOST_GROUPS)
            add_group(source, group);
        else
            left_out += group->is_compared;
    }
    if (!source->groups.count)
        add_group(source, source->diff);
    json_unsigned(&source->page.json, "leftOutViews", left_out);
}

static void write_views(struct page_diff *source)
{
    struct page *page = &source->page;
    json_open_array(&page->json, "views");
    ARRAY_EACH(group, source->groups)
        add_view(page, group, 1.0 / source->groups.count);
    json_close_array(&page->json);
    page_fill(page);
    json_open_array(&page->json, "links");
    ARRAY_EACH(link, source->links)
        json_unsigned(&page->json, NULL, link->group->places[link->path]);
    json_close_array(&page->json);
}

void diff_write_html(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    struct page_diff source = {.diff = diff};
    struct diff_tables tables = diff_tables_build(diff, style);
    metric_list metrics = {0};
    for (int m = 0; m < SIDES; m++)
        *ARRAY_ADD(metrics) = diff->metric;
    page_open(&source.page, metrics);
    page_write_notes(&source.page, &tables.notes);
    write_settings(&source.page, diff, tables.verdict);
    add_groups(&source);
    write_summary(&source, &tables);
    write_views(&source);
    char *title = format_text("%s to %s", diff->inputs[BEFORE], diff->inputs[AFTER]);
    page_close(&source.page, out, title);
    free(title);
    ARRAY_EACH(group, source.groups) {
        page_names_free(&group->names);
        free(group->widths);
        free(group->places);
        free(group->is_linked);
    }
    free(source.groups.items);
    free(source.links.items);
    diff_tables_free(&tables);
}
