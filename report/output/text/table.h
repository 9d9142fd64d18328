/* Text in aligned columns, fitted to a terminal. All text given to it must be printable. */
#ifndef REPORT_OUTPUT_TEXT_TABLE_H
#define REPORT_OUTPUT_TEXT_TABLE_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>

enum column_kind {
    COLUMN_FIGURE, /* Right-aligned. */
    COLUMN_NAME,   /* Indented by the row's depth, and abbreviated to fit. A table has one. */
    COLUMN_TEXT
};

/* On a narrow terminal, the highest go first. */
enum column_need {
    NEED_ALWAYS,
    NEED_USUAL,
    NEED_EXTRA,
    NEED_LEAST
};

struct column {
    char *title;
    enum column_kind kind;
    enum column_need need;
    size_t width;   /* 0 while every cell is empty: such a column is not printed. */
    uint32_t place; /* Columns are printed by place, and then in the order of their cells. */
    bool has_news;  /* Some cell is neither empty nor 0. */
};

struct thread;

/* What a row is about, so that the HTML page can lead from it to the graph. */
struct table_link {
    enum {
        LINK_NONE,
        LINK_PATH,
        LINK_FUNCTION
    } kind;
    uint32_t index; /* A node of `tree`, or a symbol. */
    const struct thread *tree;
};

struct table_row {
    const char *colour; /* Or NULL. */
    uint32_t depth;
    uint32_t start, cells; /* In `text`. A row with no cells has one text: a remark. */
    struct table_link link;
    const char *whole_name; /* Of its function, if its name is a short form; or NULL. */
};

/* All zeros is an empty table. The first row's cells define the columns. */
struct table {
    ARRAY(struct column) columns;
    ARRAY(struct table_row) rows;
    ARRAY(char) text; /* Cells, each with its NUL. */
    bool has_symbols; /* Its names are those of functions. */
    bool is_verbatim; /* Its names are source text, which is cut only at its end. */
};

void table_row(struct table *table, uint32_t depth, const char *colour);
void table_cell(struct table *table, const char *title, enum column_kind kind,
                enum column_need need, const char *text);
/* A line of its own, indented under the name column. Frees `text`. */
void table_remark(struct table *table, uint32_t depth, char *text);
/* These apply to the latest row that has cells. The tree must last until the table is printed. */
void table_link_path(struct table *table, const struct thread *tree, uint32_t node);
void table_link_function(struct table *table, uint32_t symbol);

const char *table_cell_text(const struct table *table, const struct table_row *row,
                            uint32_t column);
void table_extend_cell(struct table *table, uint32_t row, uint32_t column, const char *more);
/* Adds to the names of sibling rows that differ only in their `whole_name`. */
void table_tell_twins_apart(struct table *table, uint32_t column);

void table_free(struct table *table);
/* Prints and frees the table. `width` 0 is no limit. Returns whether columns had to go. */
bool table_print(struct table *table, FILE *out, unsigned width, bool colour);

#endif
