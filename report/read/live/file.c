#include "report/read/live/file.h"

#include "format/control.h"
#include "report/read/store/source.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Each record's size in format version 1. These stay when a record grows. A later section has no
 * entry, since older files lack it.
 */
static const uint32_t smallest_sizes[LIVE_SECTION_END] = {
    [LIVE_PROCESS] = 480, [LIVE_TREES] = 376,  [LIVE_NOTES] = 32,
    [LIVE_NODES] = 128,   [LIVE_AMOUNTS] = 48, [LIVE_RECORDS] = 32,
    [LIVE_MODULES] = 80,  [LIVE_SITES] = 32,   [LIVE_STRINGS] = 16};

static bool read_sections(struct live_file *file, struct error *error)
{
    const struct file_header *header = &file->header;
    if (header->length < sizeof *header ||
        header->section_count > (header->length - sizeof *header) / sizeof(struct file_section))
        return fail(error, "the file is damaged: its section table is longer than the file");
    for (uint32_t i = 0; i < header->section_count; i++) {
        struct file_section section;
        memcpy(&section, file->bytes + sizeof *header + i * sizeof section, sizeof section);
        if (section.type < LIVE_SECTION_END) {
            file->record_sizes[section.type] = section.record_size;
            file->offsets[section.type] = section.offset;
        }
    }
    for (int type = LIVE_PROCESS; type < LIVE_SECTION_END; type++)
        if (file->record_sizes[type] < smallest_sizes[type] ||
            file->record_sizes[type] > header->length)
            return fail(error,
                        "the file is damaged: section %d is missing or has a wrong record size",
                        type);
    return true;
}

void live_sleep(uint64_t ns)
{
    usleep((useconds_t)(ns / 1000));
}

static bool read_process(struct live_file *file, struct error *error)
{
    size_t stored = file->record_sizes[LIVE_PROCESS];
    file->process_offset = file->offsets[LIVE_PROCESS];
    if (file->process_offset > file->header.length - stored)
        return fail(error, "the file is damaged: its process record lies outside the file");
    const void *process = file->bytes + file->process_offset;
    memcpy(&file->process, process, stored < sizeof file->process ? stored : sizeof file->process);
    if ((uintptr_t)process % _Alignof(struct live_process) == 0)
        control_read(&((const struct live_process *)process)->control, &file->process.control,
                     live_sleep);
    return true;
}

bool live_file_parse(struct live_file *file, const void *bytes, size_t size, struct error *error)
{
    *file = (struct live_file){.bytes = (unsigned char *)bytes, .size = size};
    if (!source_header(&(struct source){.bytes = bytes, .size = size}, &file->header, error))
        return false;
    if (file->header.form != FILE_LIVE)
        return fail(error, "not the profile of a running program");
    if (file->header.length > size)
        return fail(error, "the file is truncated: it has %zu of %ju bytes", size,
                    (uintmax_t)file->header.length);
    return read_sections(file, error) && read_process(file, error);
}

bool live_file_map(struct live_file *file, int fd, int protection, struct error *error)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return fail(error, "%s", strerror(errno));
    if (status.st_size == 0)
        return fail(error, "the file is empty");
    size_t size = (size_t)status.st_size;
    void *bytes = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED)
        return fail(error, "%s", strerror(errno));
    /* Read-ahead would fill the page cache with the hole's zeros. */
    madvise(bytes, size, MADV_RANDOM);
    if (!live_file_parse(file, bytes, size, error)) {
        munmap(bytes, size);
        return false;
    }
    madvise(bytes, file->header.length, MADV_WILLNEED);
    return true;
}

void live_file_unmap(struct live_file *file)
{
    munmap(file->bytes, file->size);
}
