/*
 * Checked access to a profile file's bytes. Sealed files are read piece by piece, so they add
 * nothing to the reader's memory, and one that shrinks meanwhile is an error, not SIGBUS. Live
 * files are mapped, since their links lead anywhere: only their header is read through this.
 */
#ifndef REPORT_READ_STORE_SOURCE_H
#define REPORT_READ_STORE_SOURCE_H

#include "base/error.h"
#include "format/file.h"

#include <stddef.h>

struct source {
    const void *bytes; /* If NULL, `fd` is read. */
    int fd;
    uint64_t size;
};

bool source_read(const struct source *source, uint64_t offset, void *into, size_t length);

/* Checks the magic, version and form. */
bool source_header(const struct source *source, struct file_header *header, struct error *error);
/* Checks a sealed file's length and checksum. */
bool source_verify(const struct source *source, const struct file_header *header,
                   struct error *error);

/* Reads a section's records in order. */
struct cursor {
    const struct source *source;
    uint64_t offset, left; /* Of the next record; how many remain. */
    uint32_t record_size;
    char *buffer;
    uint64_t buffer_offset, buffer_end;
    struct decompressor *decompressor; /* If there is one, the offsets are in its output. */
};

/* False if the section can't lie in the source. */
bool cursor_open(struct cursor *cursor, const struct source *source,
                 const struct file_section *section);
void cursor_close(struct cursor *cursor);

/* Copies the next record, cut or padded with zeros to `size`. False after the last. */
bool cursor_next(struct cursor *cursor, void *record, size_t size);

#endif
