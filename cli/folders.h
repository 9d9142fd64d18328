/* treeprof's own folders. Each result is the caller's to free, or NULL with an error. */
#ifndef CLI_FOLDERS_H
#define CLI_FOLDERS_H

#include "base/error.h"

/*
 * The folder that holds one of treeprof's files: this program's own in a build folder, and the one
 * at `from_bindir` in an installation.
 */
char *folder_with(const char *file, const char *from_bindir, struct error *error);

/* A folder in /tmp that only this user can change. Its path is plain, and it stays. */
char *folder_in_tmp(struct error *error);

/* For files that compiler flags name, so its path needs no quotes. It is made if need be. */
char *folder_for_cache(struct error *error);

#endif
