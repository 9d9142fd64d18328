/* What every profile file starts with, live or sealed. docs/format.md describes the whole. */
#ifndef FORMAT_FILE_H
#define FORMAT_FILE_H

#include <stdint.h>

#define FILE_MAGIC "TREEPROF"
#define FILE_SUFFIX ".treeprof"

enum {
    /* A file has the lowest version that can hold it, so that older releases read what they can. */
    FILE_VERSION_PLAIN = 1,
    FILE_VERSION_NEWEST = 2,
    FILE_SECTION_COMPRESSED = 1 << 16, /* Added to the type: the records are in Zstandard frames. */
    FILE_RUN_LENGTH = 16
};

enum file_form {
    FILE_LIVE = 1,  /* The shim's working memory: format/live.h. */
    FILE_SEALED = 2 /* Compact, with names: format/sealed.h. */
};

/* Little-endian throughout. `section_count` entries of struct file_section follow at once. */
struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t form;
    uint64_t length;           /* Bytes in use. A live file is longer, and the rest is a hole. */
    char run[FILE_RUN_LENGTH]; /* Hex digits; zeros in a merge of several runs. */
    uint64_t started_unix_ns;  /* Of the latest process in the file. */
    uint32_t section_count;
    uint32_t checksum; /* Sealed files only. */
};

/*
 * Readers skip types that they don't know, and take a missing section as empty. Records grow only
 * at their end: readers ignore fields that they don't know, and take those that an older file lacks
 * as zeros. A record shorter than it was in its first release is damage.
 */
struct file_section {
    uint32_t type;
    uint32_t record_size;
    uint64_t offset;
    uint64_t count;
};

#endif
