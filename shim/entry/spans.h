/* The spans of treeprof.h. */
#ifndef SHIM_ENTRY_SPANS_H
#define SHIM_ENTRY_SPANS_H

#include "treeprof.h"

uint64_t span_begin(const struct treeprof_site *site);
uint64_t span_begin_tagged(const struct treeprof_site *site, struct treeprof_value tag);
uint64_t span_begin_untimed(const struct treeprof_site *site, struct treeprof_value tag);
uint64_t span_begin_suppressed(void);
void span_end(uint64_t id);

#endif
