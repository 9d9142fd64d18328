/* A diff for a pull request, in GitHub's dialect of Markdown. */
#include "report/output/text/diff_tables.h"

/* Also breaks up what a code host would turn into a link or a mention. */
static void put_prose(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|~&#!$", *text) || (text[0] == ':' && text[1] == '/'))
            fputc('\\', out);
        fputc(*text, out);
        if (*text == '@')
            fputs("&#8203;", out);
    }
}

static size_t longest_backticks(const char *text)
{
    size_t longest = 0, run = 0;
    for (; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

static void put_backticks(FILE *out, size_t count)
{
    while (count-- > 0)
        fputc('`', out);
}

/* In a code span only the bar, which would end the cell, means anything. */
static void put_code(FILE *out, const char *text)
{
    size_t inner = longest_backticks(text);
    const char *padding = inner || !*text ? " " : "";
    put_backticks(out, inner + 1);
    fputs(padding, out);
    for (char previous = 0; *text; previous = *text++) {
        if (*text == '|')
            fputs(previous == '\\' ? " \\" : "\\", out);
        fputc(*text, out);
    }
    fputs(padding, out);
    put_backticks(out, inner + 1);
}

static void put_table(FILE *out, const struct diff *diff, const struct diff_table *table)
{
    fprintf(out, "\n### %s\n\n| %s |", table->title, table->subject);
    for (int column = 0; column < COLUMNS; column++) {
        if (column_is_shown(diff, column))
            fprintf(out, " %s |", column_titles[column]);
    }
    fputs("\n| --- |", out);
    for (int column = 0; column < COLUMNS; column++)
        fputs(column_is_shown(diff, column) ? " ---: |" : "", out);
    ARRAY_EACH(line, table->lines) {
        fputs("\n| ", out);
        put_code(out, line->label);
        for (int column = 0; column < COLUMNS; column++) {
            if (column_is_shown(diff, column))
                fprintf(out, " | %s", line->cells[column].text);
        }
        fputs(" |", out);
    }
    fputc('\n', out);
    if (table->left_out)
        fprintf(out, "\nAnd %s more.\n", figure_count(table->left_out).text);
}

static void put_paragraph(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_prose(out, text);
    fputs(after, out);
}

void diff_write_markdown(FILE *out, const struct diff *diff, const struct diff_style *style)
{
    struct diff_tables tables = diff_tables_build(diff, style);
    put_paragraph(out, "## ", tables.heading, "\n");
    if (tables.verdict)
        put_paragraph(out, "\n**", tables.verdict, "**\n");
    ARRAY_EACH(note, tables.notes)
        put_paragraph(out, "\nNote: ", *note, "\n");
    ARRAY_EACH(table, tables.tables)
        put_table(out, diff, table);
    diff_tables_free(&tables);
}
