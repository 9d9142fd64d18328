/* Names for commands that match between two builds, wherever each of them lies. */
#ifndef REPORT_ANALYSIS_DIFF_COMMAND_NAMES_H
#define REPORT_ANALYSIS_DIFF_COMMAND_NAMES_H

#include "report/analysis/diff/diff.h"

/*
 * A text of `names` for the first `words` of each process's command, those before first; free the
 * array. The program, and absolute paths such as --input=/a/b, keep only as much of their end as
 * tells a side's commands apart. A program given without a folder joins one of that name that has
 * one.
 */
text_id *name_commands(struct profile *names, const struct profile sides[SIDES], uint32_t words);

#endif
