/* What libtreeprof-reader.so does for traces and ITT. Any thread may call these. */
#ifndef INTERNAL_TRACE_READER_H
#define INTERNAL_TRACE_READER_H

#include "format/timeline.h"
#include "treeprof.h"

/* Addresses are those in the ELF file. */
typedef void function_found(void *context, uint64_t address);

/* Reports the module's functions that have the name. False if the file gives no names. */
typedef bool reader_find_functions(const char *path, const char *name, function_found *found,
                                   void *context);

/* Cut to fit. Without a name, it is `module+0xaddress`. */
typedef void reader_name_function(const char *path, uint64_t address, char *name, size_t size);

/* `file` is the process's live file, and `chain` has one trace. A NULL callback logs it. */
typedef void reader_hand_trace(const void *file, const struct timeline_chunk *chain,
                               treeprof_trace_callback *callback, void *context);

#endif
