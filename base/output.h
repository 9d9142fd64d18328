/* An output file that appears whole or not at all. Devices and pipes are written, not replaced. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

enum output_kind {
    OUTPUT_DOCUMENT, /* Follows the umask or keeps the old file's mode; a symlink is followed. */
    OUTPUT_PROFILE   /* For the owner only; a symlink is refused. */
};

struct output {
    FILE *stream;
    char *name;               /* As given, for messages. */
    char *target, *temporary; /* NULL when writing in place. */
};

/* A NULL path or "-" is standard output. */
bool output_open(struct output *output, const char *path, enum output_kind kind,
                 struct error *error);
/* Writes out what is buffered. A failure ends the output. */
bool output_flush(struct output *output, struct error *error);
/* Checks that all was written and puts the file in place. Either of these two ends the output. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

#endif
