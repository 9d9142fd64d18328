/* What `--metric` selects, and its value on a node. */
#ifndef REPORT_MODEL_METRIC_H
#define REPORT_MODEL_METRIC_H

#include "base/error.h"
#include "base/units.h"
#include "report/model/model.h"

enum metric_kind {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_WAIT,
    METRIC_CALLS,
    METRIC_SAMPLES,
    METRIC_RECORDED,  /* An AMOUNT_METRIC. */
    METRIC_COUNTER,   /* An AMOUNT_COUNTER. */
    METRIC_PERCENTILE /* Of whole calls: it has no sum, and its total is its self value. */
};

struct metric {
    enum metric_kind kind;
    enum unit unit;
    const char *name; /* Raw bytes that live as long as the profile. */
    text_id key;      /* Of a recorded metric or counter. */
    unsigned percent; /* Of a percentile. */
};

typedef ARRAY(struct metric) metric_list;

/* The kinds that every node has a field for. */
extern const struct plain_metric {
    const char *name, *meaning;
    enum unit unit;
} plain_metrics[METRIC_RECORDED];

/* The row of format/metrics.h with this name; one of zeros if there is none. */
const struct metric_info *metric_info(const char *name);

/* All that the profile has, the default first. Release it with free(list.items). */
metric_list metrics_available(const struct profile *profile);

/*
 * NULL gives the default: wall, or calls or samples where there are no times. `counter:NAME`
 * reaches a counter that is named like a metric. The error lists what the profile has.
 */
bool metric_find(const struct profile *profile, const char *name, struct metric *metric,
                 struct error *error);

uint64_t metric_self(const struct metric *metric, const struct thread *thread, uint32_t node);
/* Each node's value with its children's, for the caller to free. */
uint64_t *metric_totals(const struct metric *metric, const struct thread *thread);
/* The sum of all self values: what 100% stands for. */
uint64_t metric_sum(const struct metric *metric, const struct thread *thread);

/* NO_TIME if the node has no histogram. */
uint64_t node_percentile(const struct thread *thread, uint32_t node, unsigned percent);

bool process_records_metric(const struct process *process, text_id key);
bool profile_has_times(const struct profile *profile); /* In any process. */
/* CPU samples see no wait: their wall time is only the CPU time. */
bool profile_has_waits(const struct profile *profile);

#endif
