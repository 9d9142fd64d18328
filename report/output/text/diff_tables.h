/* The content of a diff's text and Markdown forms. All texts are safe on a terminal. */
#ifndef REPORT_OUTPUT_TEXT_DIFF_TABLES_H
#define REPORT_OUTPUT_TEXT_DIFF_TABLES_H

#include "report/output/diff_formats.h"

enum diff_column {
    COLUMN_BEFORE,
    COLUMN_AFTER,
    COLUMN_CHANGE,
    COLUMN_PERCENT,
    COLUMN_NOISE,
    COLUMN_CALLS,
    COLUMNS
};

extern const char *const column_titles[COLUMNS];

struct table_line {
    struct figure cells[COLUMNS];
    int direction; /* 1 if it rose beyond its noise, -1 if it fell, else 0. */
    char *label;
    const char *whole_name;  /* Of its function, or NULL. */
    const struct diff *diff; /* What it is about: the diff or its group, or NULL. */
    uint32_t symbol, path;   /* In that; either may be NO_NODE. */
};

struct diff_table {
    const char *title, *subject;
    ARRAY(struct table_line) lines;
    uint32_t left_out;
};

struct diff_tables {
    char *heading;
    ARRAY(struct diff_table) tables; /* None is empty. */
    uint32_t first_of_gate; /* From here on, the tables give the reasons for the verdict. */
    string_list notes;
    char *verdict; /* NULL without a gate. */
};

struct diff_tables diff_tables_build(const struct diff *diff, const struct diff_style *style);
void diff_tables_free(struct diff_tables *tables);

/* A line without its label. */
struct table_line table_line_of(const struct diff *diff, const struct diff_row *row,
                                const struct change *change);

static inline bool column_is_shown(const struct diff *diff, enum diff_column column)
{
    return column != COLUMN_NOISE || diff_has_noise(diff);
}

#endif
