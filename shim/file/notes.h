/* Metadata, warnings and metric names, kept in the profile. */
#ifndef SHIM_FILE_NOTES_H
#define SHIM_FILE_NOTES_H

#include "format/live.h"

#include <stdbool.h>

/* With each new profile file. False without memory. */
bool notes_start(void);
/* Adds metadata, a warning or a metric's name. `value` may be NULL. False if there is no room. */
bool note_add(enum live_note_kind kind, const char *key, const char *value);
bool note_add_strings(enum live_note_kind kind, struct live_string *key, struct live_string *value);

/* As say(), and kept in the profile. The caller sees to it that this happens once. */
void warn(const char *first, const char *second, const char *third);

#endif
