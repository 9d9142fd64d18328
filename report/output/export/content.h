/* What the formats have in common: the tree, the metrics and the titles. */
#ifndef REPORT_OUTPUT_EXPORT_CONTENT_H
#define REPORT_OUTPUT_EXPORT_CONTENT_H

#include "report/model/caveats.h"
#include "report/model/functions.h"
#include "report/model/marks.h"
#include "report/output/export/export.h"

/* All threads as one tree; with `threads_apart`, each under a root named after it. */
struct thread export_tree(const struct export_request *request);

/* The request's metric, then every other that has a sum. Release it with free(list.items). */
metric_list export_metrics(const struct export_request *request);

/* A counter is `counter:NAME` if its name alone would select a metric. Free it. */
char *export_metric_name(const struct profile *profile, const struct metric *metric);

/* The thread's label, after its process's if there are several. Free it. */
char *export_thread_name(const struct profile *profile, const struct process *process,
                         const struct thread *thread);
/* The first process's label, and how many others there are. Free it. */
char *export_title(const struct profile *profile);

#endif
