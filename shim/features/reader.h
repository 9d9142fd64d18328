/* libtreeprof-reader.so, for what needs names inside the process. */
#ifndef SHIM_FEATURES_READER_H
#define SHIM_FEATURES_READER_H

/* Loads it privately on first use. Uses libc: call it muted, and not from a hook. NULL if missing.
 */
void *reader_function(const char *name);

#endif
