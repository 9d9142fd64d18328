/* The profile file's name and place. */
#ifndef SHIM_FILE_OUTPUT_H
#define SHIM_FILE_OUTPUT_H

#include "shim/os/text.h"

/* When the shim is loaded. */
void output_remember_root(void);
/* Once, if the output path has come to mean another place, as after chroot. */
void output_warn_if_root_changed(void);

/* Creates the file under a temporary name. Its descriptor, or a negative number after a warning. */
int output_create(void);
/* Closes it, and gives it its name unless `error` is a negative errno. False after a warning. */
bool output_publish(int fd, long error);
const char *output_path(void);
/* False once the file has been removed or replaced, or is out of reach. */
bool output_is_in_place(void);
/* Whether the file replaced an earlier run's, and has recorded nothing yet: see REPLACED_INFIX. */
bool output_may_have_backup(void);
/* For each new node: does as output_keep, unless recording is stopped. */
void output_drop_backup(void);
/* The file has recorded something, so the one that it replaced can go. */
void output_keep(void);
/* Removes a file that recorded nothing, and puts back the one that it replaced. */
void output_discard(void);
/* For kernels before 5.14: 0, or a negative errno. */
long output_reserve(uint64_t offset, uint64_t length);

/* Creates a new file, for its owner alone, beside `path`, and any missing folder. */
int output_create_beside(char *path, struct builder *temporary);
/* 0 if the path is free or a regular file: a link, device, pipe or folder is never replaced. */
long output_check_replaceable(const char *path);
bool output_is_being_written(const char *path);

#endif
