/* Profiles on disk. Every error names the file. */
#ifndef REPORT_READ_STORE_STORE_H
#define REPORT_READ_STORE_STORE_H

#include "base/error.h"
#include "base/string_list.h"
#include "report/model/model.h"
#include "report/read/live/live.h"

/* Appends the path, or a folder's profiles in order of name. A folder with none is an error. */
bool store_list(string_list *paths, const char *path, struct error *error);
/* Appends the files of the run that started last in this folder. */
bool store_list_newest(string_list *paths, const char *folder, struct error *error);
/* Lists files and folders; with none, the newest run in the current folder. */
bool store_list_all(string_list *files, const char *const *paths, size_t count,
                    struct error *error);

/*
 * Appends the processes of one file, sealed or live, with totals summed. `symbolizer` may be NULL:
 * then a live file gets one of its own.
 */
bool store_read(struct profile *profile, const char *path, struct symbolizer *symbolizer,
                struct error *error);
bool store_read_bytes(struct profile *profile, const void *bytes, size_t size,
                      struct symbolizer *symbolizer, struct error *error);

/*
 * Sorts processes by rank and start, and of several copies or snapshots of one keeps the latest.
 * Returns how many it dropped.
 */
uint32_t profile_sort_and_dedup(struct profile *profile);

/* Writes a sealed file as an OUTPUT_PROFILE. */
bool store_write(const struct profile *profile, const char *path, struct error *error);

/*
 * Replaces a live file by its sealed form; a sealed file stays as it is. Fails while its process
 * runs. `contents`, if not NULL, is an empty profile that receives the file's. `symbolizer` and
 * `ending` may be NULL too.
 */
bool store_seal(const char *path, struct profile *contents, struct symbolizer *symbolizer,
                const struct live_ending *ending, struct error *error);

#endif
