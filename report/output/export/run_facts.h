/* A process's command, host and metadata as pairs of texts, for formats that take any pairs. */
#ifndef REPORT_OUTPUT_EXPORT_RUN_FACTS_H
#define REPORT_OUTPUT_EXPORT_RUN_FACTS_H

#include "report/model/model.h"

struct run_fact {
    char *key, *value;
};

typedef ARRAY(struct run_fact) run_facts;

/* The keys are unique: users' own start with `metadata.`. */
run_facts run_facts_of(const struct profile *profile, const struct process *process);
void run_facts_free(run_facts *facts);

char *process_command_line(const struct profile *profile, const struct process *process);

#endif
