/* A diff for people and for programs. */
#ifndef REPORT_OUTPUT_DIFF_FORMATS_H
#define REPORT_OUTPUT_DIFF_FORMATS_H

#include "report/analysis/diff/diff.h"

#include <stdio.h>

struct diff_style {
    uint32_t limit; /* Rows in each table; 0 for all. */
    bool full_names;
    uint32_t width;      /* Of text, as in struct report_options. */
    const char *columns; /* The same. */
};

/* Fails, and prints nothing, for an unknown column. */
bool diff_write_text(FILE *out, const struct diff *diff, const struct diff_style *style,
                     struct error *error);
void diff_write_markdown(FILE *out, const struct diff *diff, const struct diff_style *style);
void diff_write_json(FILE *out, const struct diff *diff, const struct diff_style *style);
void diff_write_html(FILE *out, const struct diff *diff, const struct diff_style *style);
void diff_write_svg(FILE *out, const struct diff *diff, const struct diff_style *style);

/* One printable sentence that names the worst regression, if there is a gate. Free it. */
char *diff_verdict(const struct diff *diff, const struct diff_style *style);

#endif
