#include "report/output/export/json_writer.h"

#include <math.h>
#include <stdlib.h>

static void put_quoted(FILE *out, const char *text, size_t length)
{
    putc_unlocked('"', out);
    put_escaped_bytes(out, SYNTAX_JSON, text, length);
    putc_unlocked('"', out);
}

void json_key(struct json *json, const char *key)
{
    if (json->after_value)
        putc_unlocked(',', json->out);
    if (json->break_line)
        putc_unlocked('\n', json->out);
    json->after_value = true;
    json->break_line = false;
    if (key) {
        put_quoted(json->out, key, strlen(key));
        putc_unlocked(':', json->out);
    }
}

void json_break_line(struct json *json)
{
    json->break_line = true;
}

static void open_with(struct json *json, const char *key, char bracket)
{
    json_key(json, key);
    putc_unlocked(bracket, json->out);
    json->after_value = false;
}

static void close_with(struct json *json, char bracket)
{
    putc_unlocked(bracket, json->out);
    json->after_value = true;
}

void json_open_object(struct json *json, const char *key)
{
    open_with(json, key, '{');
}

void json_close_object(struct json *json)
{
    close_with(json, '}');
}

void json_open_array(struct json *json, const char *key)
{
    open_with(json, key, '[');
}

void json_close_array(struct json *json)
{
    close_with(json, ']');
}

void json_null(struct json *json, const char *key)
{
    json_key(json, key);
    put(json->out, "null");
}

void json_bool(struct json *json, const char *key, bool value)
{
    json_key(json, key);
    put(json->out, value ? "true" : "false");
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    json_key(json, key);
    put_unsigned(json->out, value);
}

void json_unsigned_if(struct json *json, const char *key, bool known, uint64_t value)
{
    if (known)
        json_unsigned(json, key, value);
    else
        json_null(json, key);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
    json_key(json, key);
    if (value < 0)
        putc_unlocked('-', json->out);
    put_unsigned(json->out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void json_double(struct json *json, const char *key, double value)
{
    struct datum datum = {.type = DATUM_DOUBLE};
    memcpy(&datum.bits, &value, sizeof value);
    if (isfinite(value))
        json_datum(json, key, NULL, datum);
    else
        json_null(json, key);
}

void json_string(struct json *json, const char *key, const char *text)
{
    if (!text) {
        json_null(json, key);
        return;
    }
    json_key(json, key);
    put_quoted(json->out, text, strlen(text));
}

void json_text(struct json *json, const char *key, const struct profile *profile, text_id text)
{
    if (text == NO_TEXT) {
        json_null(json, key);
        return;
    }
    json_key(json, key);
    put_quoted(json->out, profile_text(profile, text), profile_text_length(profile, text));
}

static void json_double_or_bytes(struct json *json, const char *key, const struct profile *profile,
                                 struct datum datum)
{
    char *text = datum_exact_text(profile, datum);
    if (datum.type == DATUM_DOUBLE && isfinite(datum_as_double(datum))) {
        json_key(json, key);
        put(json->out, text);
    } else {
        json_string(json, key, strcmp(text, "-nan") == 0 ? "nan" : text);
    }
    free(text);
}

void json_datum(struct json *json, const char *key, const struct profile *profile,
                struct datum datum)
{
    if (datum.type == DATUM_SIGNED)
        json_signed(json, key, (int64_t)datum.bits);
    else if (datum.type == DATUM_UNSIGNED)
        json_unsigned(json, key, datum.bits);
    else if (datum.type == DATUM_STRING)
        json_text(json, key, profile, (text_id)datum.bits);
    else if (datum.type == DATUM_DOUBLE || datum.type == DATUM_BYTES)
        json_double_or_bytes(json, key, profile, datum);
    else
        json_null(json, key);
}
