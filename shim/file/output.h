/* The profile file's name and place. */
#ifndef SHIM_FILE_OUTPUT_H
#define SHIM_FILE_OUTPUT_H

#include "shim/os/text.h"

/* Creates the file under a temporary name. Its descriptor, or a negative number after a warning. */
int output_create(void);
/* Closes it, and gives it its name unless `error` is a negative errno. False after a warning. */
bool output_publish(int fd, long error);
const char *output_path(void);
/* False once the file has been removed, or replaced by a later run's. */
bool output_is_in_place(void);
/* For kernels before 5.14: 0, or a negative errno. */
long output_reserve(uint64_t offset, uint64_t length);

/* Creates a new file, for its owner alone, beside `path`, and any missing folder. */
int output_create_beside(char *path, struct builder *temporary);
/* 0 if the path is free or a regular file: a link, device, pipe or folder is never replaced. */
long output_check_replaceable(const char *path);

#endif
