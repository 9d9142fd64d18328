/*
 * Streams JSON and places the commas. Unlike the JSON libraries that stream, it also repairs
 * UTF-8, and its output is safe inside <script>.
 * `key` names a member of an object, and is NULL in an array or at the top.
 */
#ifndef REPORT_OUTPUT_EXPORT_JSON_WRITER_H
#define REPORT_OUTPUT_EXPORT_JSON_WRITER_H

#include "report/output/export/escape.h"

/* Start with `struct json json = {.out = file}`. */
struct json {
    FILE *out;
    bool after_value, break_line;
};

/* Writes what precedes a value, for a caller that writes the value itself. */
void json_key(struct json *json, const char *key);
void json_break_line(struct json *json); /* Before the next value. */

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_unsigned_if(struct json *json, const char *key, bool known,
                      uint64_t value); /* Or null. */
void json_signed(struct json *json, const char *key, int64_t value);
void json_double(struct json *json, const char *key, double value);     /* Null unless finite. */
void json_string(struct json *json, const char *key, const char *text); /* NULL gives null. */
/* NO_TEXT gives null. */
void json_text(struct json *json, const char *key, const struct profile *profile, text_id text);
/* A double that is not finite is the string "nan", "inf" or "-inf". */
void json_datum(struct json *json, const char *key, const struct profile *profile,
                struct datum datum);

#endif
