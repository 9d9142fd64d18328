#include "report/output/export/html/page_data.h"

#include "base/text.h"
#include "report/output/text/table.h"

#include <stdlib.h>

enum {
    LONGEST_TEXT = 32000,
    LONGEST_TITLE = 200,
    MOST_RECORD_BYTES = 100000,
    NUMBER_BITS = 53
};

struct page_list *page_add_list(struct page *page, const char *key, page_item_writer *write,
                                void *context)
{
    struct page_list *list = page_list_open(&page->lists, write, context);
    json_unsigned(&page->json, key, list->number);
    return list;
}

static const char *start_of_character(const char *text, const char *at)
{
    while (at > text && (*at & 0xC0) == 0x80)
        at--;
    return at;
}

/*
 * Both ends stay, since a C++ name tells most at its end. Controls are spelt out as on a terminal:
 * one that reorders text would turn a figure beside it around.
 */
static void write_within(struct page *page, struct json *json, const char *key, const char *raw,
                         size_t longest)
{
    char *text = text_printable(raw, strlen(raw));
    size_t length = strlen(text);
    if (length > longest) {
        char *cut = format_text(
            "%.*s…%.*s", (int)(start_of_character(text, text + longest / 2) - text), text,
            (int)longest / 2 + 4, start_of_character(text, text + length - longest / 2));
        free(text);
        text = cut;
        page->cut_texts++;
    }
    json_string(json, key, text);
    free(text);
}

void page_write_text(struct page *page, struct json *json, const char *key, const char *text)
{
    long start = ftell(json->out);
    write_within(page, json, key, text, page_is_full(page) ? LONGEST_TITLE : LONGEST_TEXT);
    page->lists.text_bytes += (size_t)(ftell(json->out) - start);
}

void page_write_title(struct page *page, struct json *json, const char *key, const char *text)
{
    write_within(page, json, key, text, LONGEST_TITLE);
}

void page_write_notes(struct page *page, const string_list *notes)
{
    struct page_list *list = page_add_list(page, "notes", NULL, NULL);
    for (uint32_t i = 0; i < notes->count && list->counted < MOST_RECORD_BYTES; i++) {
        page_write_text(page, &list->json, NULL, notes->items[i]);
        page_list_keep(&page->lists, list);
    }
    list->left_out = notes->count - list->kept;
}

/* Frees `text`. */
static void write_and_free(struct page *page, struct json *json, const char *key, char *text)
{
    page_write_text(page, json, key, text);
    free(text);
}

bool page_write_record(struct page_names *names, struct json *json, long start, text_id key,
                       struct datum value)
{
    if (ftell(json->out) - start > MOST_RECORD_BYTES)
        return false;
    json_open_array(json, NULL);
    page_write_text(names->page, json, NULL, profile_text(names->profile, key));
    write_and_free(names->page, json, NULL, datum_exact_text(names->profile, value));
    json_close_array(json);
    return true;
}

uint32_t page_file(struct page_names *names, text_id path)
{
    struct page *page = names->page;
    if (!names->files)
        names->files = allocate((size_t)names->profile->texts.count + 1, sizeof *names->files);
    if (!names->files[path]) {
        page_write_text(page, &page->files->json, NULL, profile_text(names->profile, path));
        names->files[path] = page_list_keep(&page->lists, page->files) + 1;
    }
    return names->files[path] - 1;
}

void page_find_hints(struct page_names *names, const struct thread *tree)
{
    const struct profile *profile = names->profile;
    bool *is_listed = allocate(profile->symbols.count, sizeof *is_listed);
    struct table table = {0};
    ARRAY_EACH(node, tree->nodes) {
        if (is_listed[node->symbol])
            continue;
        is_listed[node->symbol] = true;
        char *name = symbol_label(profile, node->symbol, NAME_SHORT | NAME_PRINTABLE);
        table_row(&table, 0, NULL);
        table_cell(&table, "name", COLUMN_NAME, NEED_ALWAYS, name);
        table_link_function(&table, node->symbol);
        table.rows.items[table.rows.count - 1].whole_name =
            profile_text(profile, profile->symbols.items[node->symbol].shown_name);
        free(name);
    }
    table_tell_twins_apart(&table, 0);
    names->hints = allocate(profile->symbols.count, sizeof *names->hints);
    ARRAY_EACH(row, table.rows) {
        char *name = symbol_label(profile, row->link.index, NAME_SHORT | NAME_PRINTABLE);
        const char *hint = table_cell_text(&table, row, 0) + strlen(name);
        names->hints[row->link.index] = *hint ? copy_text(hint) : NULL;
        free(name);
    }
    table_free(&table);
    free(is_listed);
}

static uint32_t write_label(struct page_names *names, struct node node, uint32_t function)
{
    struct page *page = names->page;
    struct json *json = &page->labels->json;
    const struct symbol *symbol = &names->profile->symbols.items[node.symbol];
    char *brief = node_label(names->profile, &node, NAME_SHORT | NAME_PRINTABLE);
    char *full = node_label(names->profile, &node, NAME_FULL | NAME_PRINTABLE);
    json_open_object(json, NULL);
    page_write_text(page, json, "name", brief);
    if (strcmp(brief, full) != 0)
        page_write_text(page, json, "full", full);
    if (names->hints && names->hints[node.symbol])
        page_write_title(page, json, "hint", names->hints[node.symbol]);
    write_and_free(page, json, "location",
                   symbol_location(names->profile, node.symbol, NAME_PRINTABLE));
    if (symbol->file != NO_TEXT && symbol->line) {
        json_unsigned(json, "file", page_file(names, symbol->file));
        json_unsigned(json, "line", symbol->line);
    }
    if (node.tag_type != DATUM_NONE) {
        write_and_free(page, json, "tag", datum_exact_text(names->profile, node_tag(&node)));
        json_unsigned(json, "fn", function);
    }
    json_close_object(json);
    free(brief);
    free(full);
    return page_list_keep(&page->lists, page->labels);
}

static uint32_t intern_label(struct page_names *names, uint32_t symbol, struct datum tag,
                             uint32_t function)
{
    uint32_t place = thread_child(&names->distinct, NO_NODE, symbol, tag);
    if (place == names->labels.count)
        *ARRAY_ADD(names->labels) =
            write_label(names, names->distinct.nodes.items[place], function);
    return names->labels.items[place];
}

uint32_t page_label(struct page_names *names, uint32_t symbol, struct datum tag)
{
    uint32_t function = intern_label(names, symbol, (struct datum){0}, NO_NODE);
    return tag.type == DATUM_NONE ? function : intern_label(names, symbol, tag, function);
}

void page_names_free(struct page_names *names)
{
    thread_free(&names->distinct);
    free(names->labels.items);
    free(names->files);
    for (uint32_t i = 0; names->hints && i < names->profile->symbols.count; i++)
        free(names->hints[i]);
    free(names->hints);
}

void page_write_figure(struct json *json, uint64_t value)
{
    if (value >> NUMBER_BITS == 0) {
        json_unsigned(json, NULL, value);
        return;
    }
    json_key(json, NULL);
    put(json->out, "\"");
    put_unsigned(json->out, value);
    put(json->out, "\"");
}

void page_write_figures(const struct page *page, struct json *json,
                        const struct page_figures *figures)
{
    bool is_unknown[MOST_METRICS];
    char marks[MOST_METRICS + 1];
    uint32_t value_count = 0, mark_count = 0;
    for (uint32_t m = 0; m < page->metrics.count; m++) {
        is_unknown[m] = figures->lacks_calls && !figures->values[m] &&
                        page->metrics.items[m].kind == METRIC_CALLS;
        marks[m] = (char)('0' + figures->marks[m]);
        value_count = figures->values[m] || is_unknown[m] ? m + 1 : value_count;
        mark_count = figures->marks[m] ? m + 1 : mark_count;
    }
    json_open_array(json, NULL);
    for (uint32_t m = 0; m < value_count; m++) {
        if (is_unknown[m])
            json_null(json, NULL);
        else
            page_write_figure(json, figures->values[m]);
    }
    json_close_array(json);
    marks[mark_count] = '\0';
    json_string(json, NULL, marks);
}
