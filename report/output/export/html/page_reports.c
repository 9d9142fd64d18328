/* The views of `treeprof report` as paragraphs and tables, so that their rules exist once. */
#include "report/output/export/html/page_profile.h"

#include <stdlib.h>

enum {
    MOST_REPORT_BYTES = 300000,
    LINK_BYTES = 8,
    ROWS_ASKED_FOR = 100
};

/* Those that the page does not draw for itself, in the order of their tabs. */
static const struct report_tab {
    const char *view, *title;
    const char *metric; /* What the graph shows when a row leads there; NULL keeps it. */
    bool is_summary, needs_processes;
} report_tabs[] = {
    {"summary", "Summary", .is_summary = true},
    {"locks", "Locks", .metric = "wall"},
    {"io", "I/O", .metric = "wall"},
    {"heap", "Heap", .metric = "peak_bytes"},
    {"mpi", "MPI", .metric = "wall"},
    {"ranks", "Processes", .needs_processes = true},
    {"files", "Files", .metric = NULL},
    {"modules", "Modules", .metric = NULL},
};

static uint32_t find_child(const struct page_profile *source, uint32_t parent,
                           const struct node *like)
{
    uint32_t count;
    const uint32_t *children = children_of(&source->children, parent, &count);
    for (uint32_t i = 0; i < count; i++) {
        const struct node *child = &source->tree.nodes.items[children[i]];
        if (child->symbol == source->symbols[like->symbol] && child->tag_type == like->tag_type &&
            child->tag_bits == like->tag_bits)
            return children[i];
    }
    return NO_NODE;
}

/* The same path in the tree of all threads. A view that folds its tree may have made up others. */
static uint32_t find_path(const struct page_profile *source, const struct thread *tree,
                          uint32_t node)
{
    uint32_t path[DEEPEST_PATH], length = 0, found = NO_NODE;
    for (; node != NO_NODE && length < DEEPEST_PATH; node = tree->nodes.items[node].parent)
        path[length++] = node;
    if (node != NO_NODE)
        return NO_NODE;
    do
        found = find_child(source, found, &tree->nodes.items[path[--length]]);
    while (found != NO_NODE && length);
    return found;
}

void page_write_link(struct page_profile *source, struct json *json, struct table_link link)
{
    if (link.kind == LINK_NONE || link.index == NO_NODE)
        return;
    bool is_path = link.kind == LINK_PATH;
    struct node function = {.symbol =
                                is_path ? link.tree->nodes.items[link.index].symbol : link.index};
    json_unsigned(json, "fn", page_node_label(source, &function));
    uint32_t node = is_path ? find_path(source, link.tree, link.index) : NO_NODE;
    if (node == NO_NODE)
        return;
    json_unsigned(json, "link", source->links.count);
    *ARRAY_ADD(source->links) = node;
    source->page.lists.bytes += LINK_BYTES;
}

static bool is_full(const struct page_capture *capture)
{
    return ftell(capture->json->out) - capture->start > MOST_REPORT_BYTES ||
           page_is_full(&capture->source->page);
}

static void take_paragraph(void *context, const char *text)
{
    struct page_capture *capture = context;
    if (ftell(capture->json->out) - capture->start > MOST_REPORT_BYTES)
        capture->source->page.cut_texts++;
    else
        page_write_text(&capture->source->page, capture->json, NULL, text);
}

/* A column whose cells are all empty has no width, and is left out. */
static void write_row(struct page_capture *capture, const struct table *table,
                      const struct table_row *row)
{
    struct json *json = capture->json;
    struct page *page = &capture->source->page;
    const char *text = table->text.items + row->start;
    json_open_object(json, NULL);
    json_unsigned(json, "depth", row->depth);
    if (row->cells) {
        json_open_array(json, "cells");
        for (uint32_t i = 0; i < row->cells; i++, text += strlen(text) + 1)
            if (table->columns.items[i].width)
                page_write_text(page, json, NULL, text);
        json_close_array(json);
    } else {
        page_write_text(page, json, "remark", text);
    }
    page_write_link(capture->source, json, row->link);
    json_close_object(json);
}

static void take_table(void *context, const struct table *table)
{
    static const char *const kinds[] = {
        [COLUMN_FIGURE] = "figure", [COLUMN_NAME] = "name", [COLUMN_TEXT] = "text"};
    struct page_capture *capture = context;
    struct json *json = capture->json;
    if (!table->columns.count)
        return;
    json_open_object(json, NULL);
    json_open_array(json, "columns");
    ARRAY_EACH(column, table->columns) {
        if (!column->width)
            continue;
        json_open_object(json, NULL);
        page_write_title(&capture->source->page, json, "title", column->title);
        json_string(json, "kind", kinds[column->kind]);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "rows");
    uint32_t written = 0;
    for (; written < table->rows.count && !is_full(capture); written++)
        write_row(capture, table, &table->rows.items[written]);
    json_close_array(json);
    json_unsigned(json, "leftOut", table->rows.count - written);
    json_close_object(json);
}

void page_capture_begin(struct page_capture *capture, struct page_profile *source,
                        struct view *view, struct json *json, const char *key)
{
    *capture = (struct page_capture){
        {take_paragraph, take_table, capture}, source, json, ftell(json->out)};
    view->sink = &capture->sink;
    json_open_array(json, key);
}

void page_capture_end(struct page_capture *capture, struct view *view)
{
    json_close_array(capture->json);
    view->sink = NULL;
}

static const struct report_view *view_named(const char *name)
{
    for (size_t i = 0; i < report_view_count; i++)
        if (strcmp(report_views[i].name, name) == 0)
            return &report_views[i];
    return NULL;
}

/* `view` is a copy, since printing changes it. */
static void add_report(struct page_profile *source, struct view view, const struct report_tab *tab)
{
    const struct report_view *report = view_named(tab->view);
    struct report_options options = *view.options;
    if (!tab->is_summary) {
        options.limit = ROWS_ASKED_FOR;
        options.hide_below = 0;
    }
    view.options = &options;
    struct error absent;
    if (!report || (report->check && !report->check(&view, &absent)) ||
        (tab->needs_processes && source->profile->processes.count < 2))
        return;
    struct json *json = &source->page.json;
    json_open_object(json, NULL);
    json_string(json, "view", tab->view);
    json_string(json, "title", tab->title);
    json_string(json, "metric", tab->metric);
    struct page_capture capture;
    page_capture_begin(&capture, source, &view, json, "blocks");
    if (report->print_profile)
        report->print_profile(&view, &absent);
    else
        report->print_tree(&view, &source->tree);
    page_capture_end(&capture, &view);
    json_close_object(json);
}

void page_add_reports(struct page_profile *source, struct view *view)
{
    json_open_array(&source->page.json, "reports");
    for (size_t i = 0; source->tree.nodes.count && i < COUNT_OF(report_tabs); i++)
        add_report(source, *view, &report_tabs[i]);
    json_close_array(&source->page.json);
}
