/* A diff for a terminal or a log. */
#include "report/output/text/columns.h"
#include "report/output/text/diff_tables.h"
#include "report/output/text/report.h"
#include "report/output/text/terminal.h"

struct printer {
    FILE *out;
    const struct diff *diff;
    unsigned width;
    bool colour;
    bool is_narrow; /* A table had to leave out columns. */
    struct column_choice columns;
};

static void print_line(const struct printer *printer, const char *colour, const char *text)
{
    if (printer->colour && colour)
        fputs(colour, printer->out);
    terminal_paragraph(printer->out, text, printer->width);
    if (printer->colour && colour)
        fputs(COLOUR_OFF, printer->out);
}

static void add_row(const struct diff *diff, struct table *table, const char *subject,
                    const struct table_line *line)
{
    static const char *const colours[] = {COLOUR_GREEN, COLOUR_DIM, COLOUR_RED};
    static const enum column_need needs[COLUMNS] = {
        [COLUMN_BEFORE] = NEED_USUAL, [COLUMN_NOISE] = NEED_USUAL, [COLUMN_CALLS] = NEED_USUAL};
    table_row(table, 0, colours[line->direction + 1]);
    table->rows.items[table->rows.count - 1].whole_name = line->whole_name;
    for (int column = 0; column < COLUMNS; column++)
        table_cell(table, column_titles[column], COLUMN_FIGURE, needs[column],
                   column_is_shown(diff, column) ? line->cells[column].text : "");
    table_cell(table, subject, COLUMN_NAME, NEED_ALWAYS, line->label);
}

static void print_table(struct printer *printer, const struct diff_table *content)
{
    fputc('\n', printer->out);
    print_line(printer, COLOUR_BOLD, content->title);
    struct table table = {0};
    ARRAY_EACH(line, content->lines)
        add_row(printer->diff, &table, content->subject, line);
    if (content->left_out)
        table_remark(&table, 0,
                     format_text("and %s more (--limit 0)", figure_count(content->left_out).text));
    column_choice_apply(&printer->columns, &table);
    printer->is_narrow |= table_print(&table, printer->out, printer->width, printer->colour);
}

bool diff_write_text(FILE *out, const struct diff *diff, const struct diff_style *style,
                     struct error *error)
{
    struct printer printer = {.diff = diff,
                              .width = report_width(out, style->width, style->full_names),
                              .colour = terminal_has_colour(out)};
    printer.out = column_choice_open(&printer.columns, style->columns, out);
    struct diff_tables tables = diff_tables_build(diff, style);
    print_line(&printer, NULL, tables.heading);
    ARRAY_EACH(table, tables.tables)
        print_table(&printer, table);
    if (printer.is_narrow)
        string_list_format(&tables.notes, "Some columns did not fit: see --columns, or --width 0.");
    if (tables.notes.count > 0 || tables.verdict)
        fputc('\n', printer.out);
    ARRAY_EACH(note, tables.notes)
        print_line(&printer, NULL, *note);
    if (tables.verdict)
        print_line(&printer, diff_passes(diff) ? COLOUR_GREEN : COLOUR_HOT, tables.verdict);
    diff_tables_free(&tables);
    return column_choice_close(&printer.columns, printer.out, error);
}
