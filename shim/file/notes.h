/* Metadata, warnings and metric names, kept in the profile. */
#ifndef SHIM_FILE_NOTES_H
#define SHIM_FILE_NOTES_H

#include "format/live.h"

#include <stdbool.h>

/* Adds metadata, a warning or a metric's name to the profile. `value` may be NULL. */
void note_add(enum live_note_kind kind, const char *key, const char *value);
bool note_add_strings(enum live_note_kind kind, struct live_string *key, struct live_string *value);

/* As say(), and kept in the profile. The caller sees to it that this happens once. */
void warn(const char *first, const char *second, const char *third);

#endif
