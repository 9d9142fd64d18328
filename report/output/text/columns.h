/* --columns: which columns of each table are printed, and in which order. */
#ifndef REPORT_OUTPUT_TEXT_COLUMNS_H
#define REPORT_OUTPUT_TEXT_COLUMNS_H

#include "base/error.h"
#include "base/string_list.h"
#include "report/output/text/table.h"

/* All zeros leaves tables as they are. */
struct column_choice {
    string_list words;
    bool *is_found;     /* For each word, whether some table had such a column. */
    string_list titles; /* Of the tables so far. */
    FILE *out;          /* The real stream, while what is printed is held back. */
    char *held;
    size_t held_length;
};

/*
 * Only the tables tell which columns there are, and a report with a bad option must print nothing.
 * So print to the stream that this returns. With a NULL `list`, that is `out`.
 */
FILE *column_choice_open(struct column_choice *choice, const char *list, FILE *out);
/* Fails for a column that no table had; otherwise passes on what was printed. */
bool column_choice_close(struct column_choice *choice, FILE *stream, struct error *error);

bool column_is_chosen(const struct column_choice *choice, const char *title);
void column_choice_apply(struct column_choice *choice, struct table *table);

#endif
