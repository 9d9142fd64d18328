/* What a timeline's call or instant carries: its tag, its records and its category. */
#ifndef REPORT_OUTPUT_EXPORT_ARGUMENTS_H
#define REPORT_OUTPUT_EXPORT_ARGUMENTS_H

#include "report/output/export/json_writer.h"

struct argument {
    text_id key; /* Unique within the event: a key that repeats becomes `key#2`, `key#3`. */
    struct datum value;
};

struct arguments {
    /* Of the event last read. */
    ARRAY(struct argument) list;
    const char *name, *category;

    struct profile *profile;
    const struct thread *thread;
    text_id tag_key, category_key, unfinished_key;
    uint32_t *next_record; /* For a call its first record, for a record the next; or 0. */
    ARRAY(uint32_t) uses;  /* By key, all zero between reads. */
};

void arguments_open(struct arguments *arguments, struct profile *profile);
void arguments_select(struct arguments *arguments, const struct thread *thread);
void arguments_read(struct arguments *arguments, uint32_t event);
void arguments_close(struct arguments *arguments);

void json_arguments(struct json *json, const char *key, const struct arguments *arguments);

#endif
