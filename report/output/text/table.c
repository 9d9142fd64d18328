#include "report/output/text/table.h"

#include "base/text.h"

#include <stdlib.h>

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

static void widen(struct column *column, uint32_t depth, const char *text)
{
    size_t width = text_width(text) + (column->kind == COLUMN_NAME ? 2 * (size_t)depth : 0);
    if (!column->width && (width || column->kind == COLUMN_NAME))
        column->width = text_width(column->title);
    if (width > column->width)
        column->width = width;
    column->has_news |= *text && strcmp(text, "0") != 0;
}

void table_cell(struct table *table, const char *title, enum column_kind kind,
                enum column_need need, const char *text)
{
    struct table_row *row = &table->rows.items[table->rows.count - 1];
    if (row->cells == table->columns.count)
        *ARRAY_ADD(table->columns) = (struct column){
            .title = text_printable(title, strlen(title)), .kind = kind, .need = need};
    widen(&table->columns.items[row->cells++], row->depth, text);
    store_text(table, text);
}

void table_remark(struct table *table, uint32_t depth, char *text)
{
    table_row(table, depth, NULL);
    store_text(table, text);
    free(text);
}

const char *table_cell_text(const struct table *table, const struct table_row *row, uint32_t column)
{
    const char *text = table->text.items + row->start;
    for (uint32_t i = 0; i < column && i < row->cells; i++)
        text += strlen(text) + 1;
    return column < row->cells ? text : "";
}

/* The row's cells are stored anew. */
void table_extend_cell(struct table *table, uint32_t row, uint32_t column, const char *more)
{
    struct table_row *changed = &table->rows.items[row];
    uint32_t start = table->text.count;
    for (uint32_t i = 0; i < changed->cells; i++) {
        char *text =
            format_text("%s%s", table_cell_text(table, changed, i), i == column ? more : "");
        if (i == column)
            widen(&table->columns.items[i], changed->depth, text);
        store_text(table, text);
        free(text);
    }
    changed->start = start;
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
