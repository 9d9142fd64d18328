#ifndef REPORT_MODEL_DROPPED_H
#define REPORT_MODEL_DROPPED_H

#include "format/dropped.h"

#include <stdbool.h>
#include <stdint.h>

/* The key in process.dropped of an enum live_dropped or derived_dropped. */
const char *dropped_key(unsigned kind);

/*
 * Such as "2 samples were missed", for the caller to free. An unknown key stands for itself.
 * With `could_not_grow`, as in struct process, it doesn't give an option's limit as the cause.
 */
char *dropped_describe(const char *key, uint64_t count, bool could_not_grow);

#endif
