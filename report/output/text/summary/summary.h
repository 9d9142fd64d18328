/* The short reports that follow `run` and `merge`. Width and colour follow `out`. */
#ifndef REPORT_OUTPUT_TEXT_SUMMARY_SUMMARY_H
#define REPORT_OUTPUT_TEXT_SUMMARY_SUMMARY_H

#include "report/model/model.h"

#include <stdio.h>

/*
 * What `report --view summary` prints, but shorter by the `lines` that the caller adds. `operands`
 * are the words that name the profile to a shell.
 */
void summary_print(FILE *out, const struct profile *profile, const char *operands, uint32_t lines);

/* Only what ran, the totals and the notes. */
void summary_print_totals(FILE *out, const struct profile *profile);

#endif
