/* Fits a table to a width, and prints it. */
#include "base/abbreviate.h"
#include "base/text.h"
#include "report/output/text/table.h"
#include "report/output/text/terminal.h"

#include <stdlib.h>

enum {
    GAP = 2,
    NARROWEST_NAME = 12, /* Any column goes before names get less than this, */
    TOLERABLE_NAME = 28, /* the usual ones before they get less than this, */
    DECENT_NAME = 40,    /* and the others before they get less than this, besides the indent. */
    USUAL_INDENT = 8,
    TOLERABLE_TEXT = 32,
    WIDEST_ALIGNED = 72, /* With no limit, a longer name pushes only its own row out of line. */
    DEEPEST_INDENT = 128
};

struct layout {
    const struct table *table;
    FILE *out;
    unsigned width;
    bool colour;
    struct column *name;
    ARRAY(uint32_t) shown;      /* Columns, from left to right. */
    struct abbreviation **cuts; /* For each column NULL, or an item for each row. */
    uint32_t deepest;
    size_t remark_start;
    size_t indent_step, indent_limit;
    size_t padding; /* Spaces that are written only if text follows on the line. */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t least_width(const struct column *column)
{
    return column->kind == COLUMN_TEXT ? smaller(column->width, TOLERABLE_TEXT) : column->width;
}

static size_t room_for_name(const struct layout *layout)
{
    size_t used = 0;
    ARRAY_EACH(column, layout->table->columns)
        if (column->width && column != layout->name)
            used += least_width(column) + GAP;
    return used < layout->width ? layout->width - used : 0;
}

/* A column of zeros goes before any other. */
static enum column_need need_of(const struct column *column)
{
    return column->has_news || column->need == NEED_ALWAYS ? column->need : NEED_LEAST;
}

static struct column *least_needed(const struct layout *layout)
{
    struct column *least = NULL;
    ARRAY_EACH(column, layout->table->columns)
        if (column->width && column != layout->name &&
            (!least || need_of(column) > need_of(least) ||
             (need_of(column) == need_of(least) && column->place >= least->place)))
            least = column;
    return least;
}

static bool must_go(const struct layout *layout, const struct column *column)
{
    size_t indent = smaller(layout->deepest, USUAL_INDENT);
    size_t wanted = need_of(column) == NEED_USUAL ? TOLERABLE_NAME + indent : DECENT_NAME + indent;
    if (column->need == NEED_ALWAYS)
        wanted = NARROWEST_NAME;
    return room_for_name(layout) < smaller(layout->name->width, wanted);
}

/* Returns whether a column that matters had to go. */
static bool fit_columns(struct layout *layout)
{
    bool lost = false;
    for (struct column *column; (column = least_needed(layout)) && must_go(layout, column);) {
        lost |= column->kind == COLUMN_FIGURE || column->need == NEED_ALWAYS;
        column->width = 0;
    }
    size_t room = room_for_name(layout);
    layout->name->width = smaller(layout->name->width, room);
    size_t spare = room - layout->name->width;
    ARRAY_EACH(column, layout->table->columns) {
        size_t more = smaller(column->width - least_width(column), spare);
        column->width = least_width(column) + more;
        spare -= more;
    }
    return lost;
}

static int by_place(const void *left, const void *right, void *context)
{
    const struct column *columns = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    if (columns[a].place != columns[b].place)
        return columns[a].place < columns[b].place ? -1 : 1;
    return (a > b) - (a < b);
}

static size_t indent_of(const struct layout *layout, uint32_t depth)
{
    return smaller(depth * layout->indent_step, layout->indent_limit);
}

/* Remarks stand under the names, unless one would not fit there: then all move to the left. */
static void place_remarks(struct layout *layout)
{
    const struct table *table = layout->table;
    const struct column *columns = table->columns.items;
    for (uint32_t i = 0;
         i < layout->shown.count && &columns[layout->shown.items[i]] != layout->name; i++)
        layout->remark_start += columns[layout->shown.items[i]].width + GAP;
    ARRAY_EACH(row, table->rows)
        if (layout->width && layout->remark_start && !row->cells &&
            layout->remark_start + indent_of(layout, row->depth) +
                    text_width(table->text.items + row->start) >
                layout->width)
            layout->remark_start = columns[layout->shown.items[0]].width;
}

static bool lay_out(struct layout *layout)
{
    const struct table *table = layout->table;
    struct column *name = layout->name;
    ARRAY_EACH(row, table->rows)
        if (row->cells && row->depth > layout->deepest)
            layout->deepest = row->depth;
    size_t wanted = name->width;
    bool lost = layout->width && fit_columns(layout);
    bool cramped = name->width < wanted;
    if (!layout->width)
        name->width = smaller(name->width, WIDEST_ALIGNED);
    layout->indent_limit = cramped ? name->width / 3 : DEEPEST_INDENT;
    layout->indent_step = cramped && 2 * (size_t)layout->deepest > layout->indent_limit ? 1 : 2;
    for (uint32_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].width)
            *ARRAY_ADD(layout->shown) = i;
    if (layout->shown.count)
        qsort_r(layout->shown.items, layout->shown.count, sizeof *layout->shown.items, by_place,
                table->columns.items);
    place_remarks(layout);
    return lost;
}

/* What stands before a name. Past the limit of the indent, a number tells the depth. */
struct margin {
    size_t indent;
    char number[16];
};

static struct margin margin_of(const struct layout *layout, const struct column *column,
                               uint32_t depth)
{
    struct margin margin = {0};
    if (column != layout->name)
        return margin;
    margin.indent = indent_of(layout, depth);
    if (margin.indent < depth * layout->indent_step)
        snprintf(margin.number, sizeof margin.number, "%u> ", depth);
    if (layout->width && margin.indent + strlen(margin.number) >= column->width)
        margin.number[0] = '\0';
    return margin;
}

static struct abbreviation *cut_column(const struct layout *layout, uint32_t index)
{
    const struct table *table = layout->table;
    const struct column *column = &table->columns.items[index];
    struct abbreviation *cuts = allocate(table->rows.count, sizeof *cuts);
    for (uint32_t i = 0; i < table->rows.count; i++) {
        struct margin margin = margin_of(layout, column, table->rows.items[i].depth);
        cuts[i].text = table_cell_text(table, &table->rows.items[i], index);
        cuts[i].room =
            column->width - smaller(margin.indent + strlen(margin.number), column->width);
        if (table->is_verbatim) {
            cuts[i].result = copy_text(cuts[i].text);
            text_fit(cuts[i].result, cuts[i].room);
        }
    }
    if (!table->is_verbatim)
        abbreviate_all(cuts, table->rows.count);
    return cuts;
}

static void print_text(struct layout *layout, const char *text)
{
    if (!*text)
        return;
    fprintf(layout->out, "%*s%s", (int)layout->padding, "", text);
    layout->padding = 0;
}

static void print_cell(struct layout *layout, const struct column *column, uint32_t depth,
                       const char *text)
{
    struct margin margin = margin_of(layout, column, depth);
    size_t used = margin.indent + strlen(margin.number) + text_width(text);
    size_t spare = column->width - smaller(used, column->width);
    layout->padding += margin.indent + (column->kind == COLUMN_FIGURE ? spare : 0);
    print_text(layout, margin.number);
    print_text(layout, text);
    layout->padding += GAP + (column->kind == COLUMN_FIGURE ? 0 : spare);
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

static void end_line(struct layout *layout, const char *colour)
{
    fputs(layout->colour && colour ? COLOUR_OFF "\n" : "\n", layout->out);
    layout->padding = 0;
}

static void print_titles(struct layout *layout)
{
    fputs(layout->colour ? COLOUR_BOLD : "", layout->out);
    ARRAY_EACH(index, layout->shown) {
        const struct column *column = &layout->table->columns.items[*index];
        text_fit(column->title, column->width);
        print_cell(layout, column, 0, column->title);
    }
    end_line(layout, COLOUR_BOLD);
}

static void print_row(struct layout *layout, uint32_t number)
{
    const struct table *table = layout->table;
    const struct table_row *row = &table->rows.items[number];
    if (layout->colour && row->colour)
        fputs(row->colour, layout->out);
    if (!row->cells)
        print_remark(layout, row->depth, table->text.items + row->start);
    for (uint32_t i = 0; row->cells && i < layout->shown.count; i++) {
        uint32_t index = layout->shown.items[i];
        const char *cut = layout->cuts[index] ? layout->cuts[index][number].result : NULL;
        print_cell(layout, &table->columns.items[index], row->depth,
                   cut ? cut : table_cell_text(table, row, index));
    }
    end_line(layout, row->colour);
}

static void print_rows(struct layout *layout)
{
    const struct table *table = layout->table;
    layout->cuts = allocate(table->columns.count, sizeof(struct abbreviation *));
    ARRAY_EACH(index, layout->shown)
        if (layout->width && table->columns.items[*index].kind != COLUMN_FIGURE)
            layout->cuts[*index] = cut_column(layout, *index);
    for (uint32_t i = 0; i < table->rows.count; i++)
        print_row(layout, i);
    ARRAY_EACH(index, layout->shown) {
        for (uint32_t i = 0; layout->cuts[*index] && i < table->rows.count; i++)
            free(layout->cuts[*index][i].result);
        free(layout->cuts[*index]);
    }
    free(layout->cuts);
}

bool table_print(struct table *table, FILE *out, unsigned width, bool colour)
{
    struct layout layout = {.table = table, .out = out, .width = width, .colour = colour};
    bool lost = false;
    if (table->columns.count) {
        for (layout.name = table->columns.items; layout.name->kind != COLUMN_NAME;)
            layout.name++;
        if (width)
            table_tell_twins_apart(table, (uint32_t)(layout.name - table->columns.items));
        lost = lay_out(&layout);
        print_titles(&layout);
        print_rows(&layout);
    }
    free(layout.shown.items);
    table_free(table);
    return lost;
}
