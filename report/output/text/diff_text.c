/* A diff for a terminal or a log. */
#include "base/text.h"
#include "report/output/text/diff_tables.h"
#include "report/output/text/terminal.h"

enum {
    GAP = 2,
    LEAST_LABEL_WIDTH = 24
};

struct layout {
    FILE *out;
    bool colour;
    int widths[COLUMNS]; /* 0 for a column that is not shown. */
    size_t label_width;
};

static int widest_cell(const struct diff_tables *tables, enum column column)
{
    size_t width = strlen(column_titles[column]);
    ARRAY_EACH(table, tables->tables) {
        ARRAY_EACH(line, table->lines) {
            size_t length = strlen(line->cells[column].text);
            width = length > width ? length : width;
        }
    }
    return (int)width;
}

static struct layout lay_out(FILE *out, const struct diff *diff, const struct diff_tables *tables)
{
    struct layout layout = {out, terminal_has_colour(out), {0}, SIZE_MAX};
    unsigned used = GAP, width = terminal_width(out);
    for (int column = 0; column < COLUMNS; column++) {
        if (column_is_shown(diff, column))
            layout.widths[column] = GAP + widest_cell(tables, column);
        used += (unsigned)layout.widths[column];
    }
    if (width)
        layout.label_width = width > used + LEAST_LABEL_WIDTH ? width - used : LEAST_LABEL_WIDTH;
    return layout;
}

static const char *paint(const struct layout *layout, const char *colour)
{
    return layout->colour ? colour : "";
}

/* The end of a path says the most. */
static void print_label(const struct layout *layout, char *label, bool is_path)
{
    const char *cut = "";
    for (char *next; is_path && strlen(cut) + text_width(label) > layout->label_width &&
                     (next = strstr(label, " > "));) {
        label = next + strlen(" > ");
        cut = "... > ";
    }
    if (layout->label_width != SIZE_MAX)
        text_fit(label, layout->label_width - strlen(cut));
    fprintf(layout->out, "  %s%s", cut, label);
}

static void print_table(const struct layout *layout, const struct diff_table *table)
{
    static const char *const colours[] = {COLOUR_GREEN, COLOUR_DIM, COLOUR_RED};
    FILE *out = layout->out;
    fprintf(out, "\n%s%s%s\n", paint(layout, COLOUR_BOLD), table->title, paint(layout, COLOUR_OFF));
    for (int column = 0; column < COLUMNS; column++) {
        if (layout->widths[column])
            fprintf(out, "%*s", layout->widths[column], column_titles[column]);
    }
    fprintf(out, "%s%s\n", *table->subject ? "  " : "", table->subject);
    ARRAY_EACH(line, table->lines) {
        fputs(paint(layout, colours[line->direction + 1]), out);
        for (int column = 0; column < COLUMNS; column++) {
            if (layout->widths[column])
                fprintf(out, "%*s", layout->widths[column], line->cells[column].text);
        }
        print_label(layout, line->label, table->of_paths);
        fprintf(out, "%s\n", paint(layout, COLOUR_OFF));
    }
    if (table->left_out)
        fprintf(out, "  and %s more (--limit 0 shows all)\n", figure_count(table->left_out).text);
}

void diff_write_text(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    struct diff_tables tables = diff_tables_build(diff, style);
    struct layout layout = lay_out(out, diff, &tables);
    if (style->full_names)
        layout.label_width = SIZE_MAX;
    fprintf(out, "%s\n", tables.heading);
    ARRAY_EACH(table, tables.tables)
        print_table(&layout, table);
    if (tables.notes.count > 0 || tables.verdict)
        fputc('\n', out);
    ARRAY_EACH(note, tables.notes)
        fprintf(out, "%s\n", *note);
    if (tables.verdict)
        fprintf(out, "%s%s%s\n", paint(&layout, diff_passes(diff) ? COLOUR_GREEN : COLOUR_HOT),
                tables.verdict, paint(&layout, COLOUR_OFF));
    diff_tables_free(&tables);
}
