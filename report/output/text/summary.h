/* The short report that follows a run. */
#ifndef REPORT_OUTPUT_TEXT_SUMMARY_H
#define REPORT_OUTPUT_TEXT_SUMMARY_H

#include "report/model/model.h"

#include <stdio.h>

/*
 * At most `rows` of the hottest paths, then warnings, what was dropped and the hooks' cost with its
 * remedies. Width and colour follow `out`. With 0 rows there is no tree.
 */
void summary_print(FILE *out, const struct profile *profile, uint32_t rows);

#endif
