/*
 * Some formats repeat the whole stack for every path or event, so they grow with the square of the
 * depth. These work out their size in linear time, for a refusal before anything is written.
 */
#ifndef REPORT_OUTPUT_EXPORT_STACK_SIZE_H
#define REPORT_OUTPUT_EXPORT_STACK_SIZE_H

#include "base/error.h"
#include "report/output/export/export.h"

struct stack_size {
    uint64_t frames;
    uint64_t name_bytes; /* 0 for a format that numbers its frames. */
    bool is_of_timeline;
};

typedef struct stack_size stack_measure(const struct export_request *request);

stack_measure stack_size_of_folded, stack_size_of_flamechart, stack_size_of_speedscope,
    stack_size_of_pprof;

/* Fails, with the remedy, if the size is past the limits. */
bool stack_size_check(struct stack_size size, const char *format, struct error *error);

#endif
