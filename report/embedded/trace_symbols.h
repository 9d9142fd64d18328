/* One symbolizer for all traces of the process, so that a module is read once. */
#ifndef REPORT_EMBEDDED_TRACE_SYMBOLS_H
#define REPORT_EMBEDDED_TRACE_SYMBOLS_H

#include "symbolizer/symbolizer.h"

/* Runs one thread at a time, and can't be cancelled. False if memory ran out. */
bool with_symbolizer(void (*work)(struct symbolizer *symbolizer, void *context), void *context);

#endif
