/* The entry points of libtreeprof-reader.so, which the shim loads when it needs names. */
#ifndef INTERNAL_READER_H
#define INTERNAL_READER_H

#define TREEPROF_DISABLE
#include "treeprof.h"

/*
 * Calls back for each node of a live-form profile, in pre-order. Stops when the callback returns
 * non-zero, and returns that; else 0, or -1 with errno.
 */
int treeprof_reader_visit(const void *image, size_t size, treeprof_visit_callback *callback,
                          void *context);

#endif
