/* Matches the names given to --trace and treeprof_on_trace against functions. */
#ifndef REPORT_MODEL_TRACE_NAMES_H
#define REPORT_MODEL_TRACE_NAMES_H

#include "report/model/model.h"

/* A function's name without return type, template arguments and parameters. Free it. */
char *trace_bare_name(const char *name);
/* By its whole, bare or mangled name. `mangled` may be NULL. */
bool trace_names_function(const char *wanted, const char *name, const char *mangled);
/* Warns, with the nearest names, of each that the process never called. Each ends in a NUL. */
void trace_names_check(struct profile *profile, struct process *process, const char *names,
                       size_t length);
/* Removes those warnings where another process did call the function, as a server's child does. */
void trace_names_drop_false_alarms(struct profile *profile);

#endif
