/* The part of the JSON export that other formats embed. */
#ifndef REPORT_OUTPUT_EXPORT_JSON_H
#define REPORT_OUTPUT_EXPORT_JSON_H

#include "report/output/export/json_writer.h"

/* A node's records, as an array of objects with key, type and value. */
void json_records(struct json *json, const char *key, const struct profile *profile,
                  const struct thread *thread, const struct node *node);

#endif
