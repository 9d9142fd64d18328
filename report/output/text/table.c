#include "report/output/text/table.h"

#include "base/text.h"
#include "report/output/text/terminal.h"

#include <stdlib.h>

enum {
    GAP = 2,
    NARROWEST_NAME = 12,
    TOLERABLE_NAME = 20, /* Usual columns go before names get less than this, */
    DECENT_NAME = 36,    /* and the others before they get less than this. */
    WIDEST_ALIGNED = 72, /* With no limit, a longer name pushes only its own row out of line. */
    DEEPEST_INDENT = 128
};

struct layout {
    FILE *out;
    unsigned width;
    bool colour, has_symbols;
    size_t remark_start;
    size_t indent_step, indent_limit;
    size_t padding; /* Spaces that are written only if text follows on the line. */
};

static void store_text(struct table *table, const char *text)
{
    do
        *ARRAY_ADD(table->text) = *text;
    while (*text++);
}

void table_row(struct table *table, uint32_t depth, const char *colour)
{
    *ARRAY_ADD(table->rows) =
        (struct table_row){.colour = colour, .depth = depth, .start = table->text.count};
}

void table_cell(struct table *table, const char *title, enum column_kind kind,
                enum column_need need, const char *text)
{
    struct table_row *row = &table->rows.items[table->rows.count - 1];
    if (row->cells == table->columns.count)
        *ARRAY_ADD(table->columns) =
            (struct column){text_printable(title, strlen(title)), kind, need, 0};
    struct column *column = &table->columns.items[row->cells++];
    size_t width = text_width(text) + (kind == COLUMN_NAME ? 2 * (size_t)row->depth : 0);
    if (!column->width && (width || kind == COLUMN_NAME))
        column->width = text_width(column->title);
    if (width > column->width)
        column->width = width;
    store_text(table, text);
}

void table_remark(struct table *table, uint32_t depth, char *text)
{
    table_row(table, depth, NULL);
    store_text(table, text);
    free(text);
}

static void link_row(struct table *table, struct table_link link)
{
    struct table_row *row = &table->rows.items[table->rows.count - 1];
    while (row > table->rows.items && !row->cells)
        row--;
    row->link = link;
}

void table_link_path(struct table *table, const struct thread *tree, uint32_t node)
{
    link_row(table, (struct table_link){LINK_PATH, node, tree});
}

void table_link_function(struct table *table, uint32_t symbol)
{
    link_row(table, (struct table_link){LINK_FUNCTION, symbol, NULL});
}

void table_free(struct table *table)
{
    ARRAY_EACH(column, table->columns)
        free(column->title);
    free(table->columns.items);
    free(table->rows.items);
    free(table->text.items);
    *table = (struct table){0};
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t room_for_name(const struct table *table, unsigned width)
{
    size_t used = 0;
    ARRAY_EACH(column, table->columns)
        if (column->width && column->kind != COLUMN_NAME)
            used += column->width + GAP;
    return used < width ? width - used : 0;
}

static struct column *least_needed(const struct table *table)
{
    struct column *least = NULL;
    ARRAY_EACH(column, table->columns)
        if (column->width && column->need != NEED_ALWAYS && (!least || column->need >= least->need))
            least = column;
    return least;
}

/* Returns whether a column of figures had to go. */
static bool fit_columns(struct table *table, struct column *name, unsigned width)
{
    bool lost = false;
    struct column *column;
    while (room_for_name(table, width) < smaller(name->width, DECENT_NAME) &&
           (column = least_needed(table))) {
        if (column->need == NEED_USUAL &&
            room_for_name(table, width) >= smaller(name->width, TOLERABLE_NAME))
            break;
        lost |= column->kind == COLUMN_FIGURE;
        column->width = 0;
    }
    size_t room = room_for_name(table, width);
    name->width = smaller(name->width, room < NARROWEST_NAME ? NARROWEST_NAME : room);
    return lost;
}

static size_t indent_of(const struct layout *layout, uint32_t depth)
{
    return smaller(depth * layout->indent_step, layout->indent_limit);
}

/* Remarks stand under the names, unless one would not fit there: then all move to the left. */
static void place_remarks(const struct table *table, const struct column *name,
                          struct layout *layout)
{
    for (const struct column *column = table->columns.items; column < name; column++)
        layout->remark_start += column->width ? column->width + GAP : 0;
    ARRAY_EACH(row, table->rows)
        if (layout->width && !row->cells &&
            layout->remark_start + indent_of(layout, row->depth) +
                    text_width(table->text.items + row->start) >
                layout->width)
            layout->remark_start = table->columns.items[0].width;
}

static bool lay_out(struct table *table, struct layout *layout)
{
    struct column *name = table->columns.items;
    while (name->kind != COLUMN_NAME)
        name++;
    size_t wanted = name->width;
    bool lost = layout->width && fit_columns(table, name, layout->width);
    bool cramped = name->width < wanted;
    if (!layout->width)
        name->width = smaller(name->width, WIDEST_ALIGNED);
    uint32_t deepest = 0;
    ARRAY_EACH(row, table->rows)
        if (row->cells && row->depth > deepest)
            deepest = row->depth;
    layout->indent_limit = cramped ? name->width / 2 : DEEPEST_INDENT;
    layout->indent_step = cramped && 2 * (size_t)deepest > layout->indent_limit ? 1 : 2;
    place_remarks(table, name, layout);
    return lost;
}

static void print_text(struct layout *layout, const char *text)
{
    if (!*text)
        return;
    fprintf(layout->out, "%*s%s", (int)layout->padding, "", text);
    layout->padding = 0;
}

/* The end of a C++ name matters most, so its outer scopes are cut first. */
static const char *drop_scopes(const char *name, size_t room)
{
    const char *end = name + strcspn(name, " ");
    for (const char *scope;
         (size_t)(end - name) > room && (scope = strstr(name + 1, "::")) && scope < end;)
        name = scope;
    return name;
}

/* Past the limit, a number tells the depth. */
static char *fit_name(const struct layout *layout, size_t width, uint32_t depth, const char *name)
{
    size_t indent = indent_of(layout, depth);
    char number[16] = "";
    if (indent < depth * layout->indent_step)
        snprintf(number, sizeof number, "%u> ", depth);
    if (layout->width && layout->has_symbols)
        name = drop_scopes(name, width - smaller(indent + strlen(number), width));
    char *text = format_text("%*s%s%s", (int)indent, "", number, name);
    if (layout->width)
        text_fit(text, width);
    return text;
}

static void print_cell(struct layout *layout, const struct column *column, uint32_t depth,
                       const char *cell)
{
    char *name = column->kind == COLUMN_NAME ? fit_name(layout, column->width, depth, cell) : NULL;
    const char *text = name ? name : cell;
    size_t spare = column->width - smaller(text_width(text), column->width);
    layout->padding += column->kind == COLUMN_FIGURE ? spare : 0;
    print_text(layout, text);
    layout->padding += GAP + (column->kind == COLUMN_FIGURE ? 0 : spare);
    free(name);
}

static void print_remark(struct layout *layout, uint32_t depth, const char *remark)
{
    char *text = copy_text(remark);
    layout->padding = layout->remark_start + indent_of(layout, depth);
    if (layout->width) {
        text_fit(text, layout->width);
        layout->padding = smaller(layout->padding, layout->width - text_width(text));
    }
    print_text(layout, text);
    free(text);
}

/* A NULL row gives the titles. */
static void print_row(const struct table *table, struct layout *layout, const struct table_row *row)
{
    const char *colour = row ? row->colour : COLOUR_BOLD;
    const char *text = row ? table->text.items + row->start : "";
    if (layout->colour && colour)
        fputs(colour, layout->out);
    if (row && !row->cells)
        print_remark(layout, row->depth, text);
    for (uint32_t i = 0; i < (row ? row->cells : table->columns.count); i++) {
        const struct column *column = &table->columns.items[i];
        if (column->width)
            print_cell(layout, column, row ? row->depth : 0, row ? text : column->title);
        text += row ? strlen(text) + 1 : 0;
    }
    fputs(layout->colour && colour ? COLOUR_OFF "\n" : "\n", layout->out);
    layout->padding = 0;
}

bool table_print(struct table *table, FILE *out, unsigned width, bool colour)
{
    struct layout layout = {
        .out = out, .width = width, .colour = colour, .has_symbols = table->has_symbols};
    bool lost = false;
    if (table->columns.count) {
        lost = lay_out(table, &layout);
        print_row(table, &layout, NULL);
        ARRAY_EACH(row, table->rows)
            print_row(table, &layout, row);
    }
    table_free(table);
    return lost;
}
