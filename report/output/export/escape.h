/* Writes numbers, and users' text in a form that each syntax reads as text. */
#ifndef REPORT_OUTPUT_EXPORT_ESCAPE_H
#define REPORT_OUTPUT_EXPORT_ESCAPE_H

#include "report/model/names.h"

#include <stdio.h>

enum syntax {
    SYNTAX_JSON, /* Inside quotes. Also safe inside an HTML script element. */
    SYNTAX_XML,
    SYNTAX_DOT,  /* Inside a quoted label. */
    SYNTAX_CSV,  /* Inside quotes. */
    SYNTAX_LINE, /* No escapes exist: control characters become spaces. */
};

/* Invalid UTF-8 becomes U+FFFD. Writes no quotes. */
void put_escaped_bytes(FILE *out, enum syntax syntax, const char *text, size_t length);
void put_escaped(FILE *out, enum syntax syntax, const char *text);

/* Several times faster than fprintf, which shows at a million calls. */
void put_unsigned(FILE *out, uint64_t value);

static inline void put(FILE *out, const char *text)
{
    fputs_unlocked(text, out);
}

/* A tag or value as text that loses nothing: doubles round-trip, bytes are hex. Free it. */
static inline char *datum_exact_text(const struct profile *profile, struct datum datum)
{
    return datum_label(profile, datum, NAME_FULL);
}

double datum_as_double(struct datum datum);

#endif
