/* What a reader of a profile must be told. */
#ifndef REPORT_MODEL_CAVEATS_H
#define REPORT_MODEL_CAVEATS_H

#include "report/model/model.h"

bool process_records_metric(const struct process *process, text_id key);

typedef ARRAY(char *) note_list;

/* Sentences on what the profile lacks: warnings, what was dropped, unfinished processes. */
note_list profile_caveats(const struct profile *profile);
void note_list_free(note_list *notes);

#endif
