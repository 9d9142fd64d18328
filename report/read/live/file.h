/* The header, section table and process record of a live file. */
#ifndef REPORT_READ_LIVE_FILE_H
#define REPORT_READ_LIVE_FILE_H

#include "base/error.h"
#include "format/live.h"

#include <stddef.h>

struct live_file {
    unsigned char *bytes;
    size_t size; /* With the hole at its end. */
    struct file_header header;
    uint32_t record_sizes[LIVE_SECTION_END];
    uint64_t offsets[LIVE_SECTION_END], process_offset;
    struct live_process process;
};

bool live_file_parse(struct live_file *file, const void *bytes, size_t size, struct error *error);
bool live_file_map(struct live_file *file, int fd, int protection, struct error *error);
void live_file_unmap(struct live_file *file);
/* For format/control.h to wait with. */
void live_sleep(uint64_t ns);

#endif
