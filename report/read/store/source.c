#include "report/read/store/source.h"

#include "base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    PIECE = 64 * 1024
};

bool source_read(const struct source *source, uint64_t offset, void *into, size_t length)
{
    errno = 0;
    if (offset > source->size || length > source->size - offset)
        return false;
    if (source->bytes) {
        memcpy(into, (const char *)source->bytes + offset, length);
        return true;
    }
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(source->fd, (char *)into + done, length - done, (off_t)(offset + done)));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool fail_to_read(struct error *error)
{
    return fail(error, "%s", errno ? strerror(errno) : "the file is truncated");
}

bool source_header(const struct source *source, struct file_header *header, struct error *error)
{
    if (!source->size)
        return fail(error, "the file is empty");
    size_t length = source->size < sizeof *header ? source->size : sizeof *header;
    if (!source_read(source, 0, header, length))
        return fail_to_read(error);
    if (memcmp(header->magic, FILE_MAGIC,
               length < sizeof header->magic ? length : sizeof header->magic) != 0)
        return fail(error, "not a treeprof profile");
    if (length < sizeof *header)
        return fail(error, "the file is truncated");
    if (header->version > FILE_VERSION_NEWEST)
        return fail(error,
                    "format version %" PRIu32 " needs a newer treeprof; this one reads up to %d",
                    header->version, FILE_VERSION_NEWEST);
    if (!header->version || (header->form != FILE_LIVE && header->form != FILE_SEALED))
        return fail(error, "the file is damaged: bad header");
    return true;
}

static size_t piece_length(uint64_t offset, uint64_t end)
{
    return end - offset < PIECE ? end - offset : PIECE;
}

bool source_verify(const struct source *source, const struct file_header *header,
                   struct error *error)
{
    if (header->length > source->size)
        return fail(error, "the file is truncated: it has %" PRIu64 " of %" PRIu64 " bytes",
                    source->size, header->length);
    if (header->length < source->size)
        return fail(error, "the file is damaged: it is longer than its header says");
    struct file_header blank = *header;
    blank.checksum = 0;
    uLong checksum = crc32_z(0, (const Bytef *)&blank, sizeof blank);
    Bytef *piece = allocate(piece_length(0, source->size), 1);
    bool read = true;
    for (uint64_t at = sizeof blank; read && at < source->size; at += PIECE) {
        read = source_read(source, at, piece, piece_length(at, source->size));
        checksum = crc32_z(checksum, piece, piece_length(at, source->size));
    }
    free(piece);
    if (!read)
        return fail_to_read(error);
    return checksum == header->checksum || fail(error, "the file is damaged: wrong checksum");
}

struct decompressor {
    ZSTD_DStream *stream;
    ZSTD_inBuffer input;
    uint64_t offset; /* In the source, of what follows the input. */
    char piece[PIECE];
};

bool cursor_open(struct cursor *cursor, const struct source *source,
                 const struct file_section *section)
{
    bool is_compressed = section->type & FILE_SECTION_COMPRESSED;
    if (!section->record_size || section->offset > source->size)
        return false;
    uint64_t room = is_compressed ? UINT64_MAX : source->size - section->offset;
    if (section->count > room / section->record_size ||
        (is_compressed && section->record_size > PIECE))
        return false;
    *cursor = (struct cursor){.source = source,
                              .offset = section->offset,
                              .left = section->count,
                              .record_size = section->record_size};
    if (is_compressed) {
        cursor->decompressor = allocate(1, sizeof *cursor->decompressor);
        cursor->decompressor->offset = section->offset;
        if (!(cursor->decompressor->stream = ZSTD_createDStream()))
            memory_exhausted();
    }
    return true;
}

void cursor_close(struct cursor *cursor)
{
    if (cursor->decompressor)
        ZSTD_freeDStream(cursor->decompressor->stream);
    free(cursor->decompressor);
    free(cursor->buffer);
}

static bool decompress(struct cursor *cursor, size_t length)
{
    struct decompressor *from = cursor->decompressor;
    ZSTD_outBuffer output = {cursor->buffer, length, 0};
    while (!ZSTD_isError(ZSTD_decompressStream(from->stream, &output, &from->input))) {
        if (output.pos == length)
            return true;
        if (from->input.pos < from->input.size)
            continue;
        size_t size = piece_length(from->offset, cursor->source->size);
        if (!size || !source_read(cursor->source, from->offset, from->piece, size))
            break;
        from->input = (ZSTD_inBuffer){from->piece, size, 0};
        from->offset += size;
    }
    return false;
}

static bool refill(struct cursor *cursor)
{
    size_t length = piece_length(0, cursor->left * cursor->record_size);
    if (cursor->decompressor) /* It can't go back for the start of a record. */
        length -= length % cursor->record_size;
    if (!cursor->buffer)
        cursor->buffer = reallocate(NULL, length, 1);
    cursor->buffer_offset = cursor->offset;
    cursor->buffer_end = cursor->offset + length;
    return cursor->decompressor
               ? decompress(cursor, length)
               : source_read(cursor->source, cursor->offset, cursor->buffer, length);
}

bool cursor_next(struct cursor *cursor, void *record, size_t size)
{
    size_t stored = cursor->record_size < size ? cursor->record_size : size;
    if (!cursor->left || (cursor->offset + stored > cursor->buffer_end && !refill(cursor)))
        return false;
    copy_padded(record, size, cursor->buffer + (cursor->offset - cursor->buffer_offset), stored);
    cursor->offset += cursor->record_size;
    cursor->left--;
    return true;
}
