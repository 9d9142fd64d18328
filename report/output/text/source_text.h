/* The lines of a profile's source files, and what each cost. */
#ifndef REPORT_OUTPUT_TEXT_SOURCE_TEXT_H
#define REPORT_OUTPUT_TEXT_SOURCE_TEXT_H

#include "report/model/metric.h"

#include <stdio.h>

struct source_text {
    FILE *file;    /* NULL if it can't be read. */
    uint32_t line; /* The last that was read. */
};

/*
 * Tries `path`, then `moved_to` unless that is NULL. Returns NULL, or words on why the text is
 * missing or may not match the run, for the caller to free.
 */
char *source_text_open(struct source_text *source, const struct profile *profile, const char *path,
                       const char *moved_to);
/* The next line, printable and with tabs as spaces, for the caller to free. NULL after the last. */
char *source_text_next(struct source_text *source);
void source_text_close(struct source_text *source);

/* Lines have only times and samples: any other metric gives 0. */
uint64_t line_cost_value(const struct metric *metric, const struct line_cost *cost);

#endif
