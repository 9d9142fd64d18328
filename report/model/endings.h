/* How processes ended, in words. */
#ifndef REPORT_MODEL_ENDINGS_H
#define REPORT_MODEL_ENDINGS_H

#include "base/string_list.h"
#include "report/model/model.h"

/* "exit", "_exit", "signal", "exec", "snapshot", "running" or "unknown". */
const char *ending_word(const struct process *process);
/* A signal ended it, or may have. Other processes that miss `exit` do so by design. */
bool process_was_cut_short(const struct process *process);

/* Adds sentences on processes that still ran, or were cut short. */
void endings_add_unfinished(string_list *sentences, const struct profile *profile);
/* The same for those that called exec, or exited with a status other than 0. */
void endings_add_ordinary(string_list *sentences, const struct profile *profile);

#endif
