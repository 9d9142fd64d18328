/* Each descriptor's file name, looked up at first use and kept until the descriptor is closed. */
#ifndef SHIM_FEATURES_METRICS_FILE_NAMES_H
#define SHIM_FEATURES_METRICS_FILE_NAMES_H

#include "shim/file/intern.h"

enum {
    NAMED_DESCRIPTORS = 1 << 16
};

extern HIDDEN struct live_string *descriptor_names[NAMED_DESCRIPTORS];

/* NULL unless it has been looked up. */
ALWAYS_INLINE struct live_string *file_name_if_known(int fd)
{
    return (unsigned)fd < NAMED_DESCRIPTORS ? LOAD(descriptor_names[fd]) : NULL;
}

/* NULL for a descriptor that is not open, or without memory. */
struct live_string *file_name_find(struct slab *slab, int fd);
void file_name_set(int fd, struct live_string *name);
/* At the start of a profile. */
void file_names_clear(void);

#endif
