/* Nodes that are named by a site: the spans of treeprof.h, and the calls that wrappers record. */
#ifndef SHIM_CORE_SPANS_H
#define SHIM_CORE_SPANS_H

#include "treeprof.h"

/* The site must stay in memory. Each returns the id for span_end, or 0 if it opened nothing. */
uint64_t span_begin(const struct treeprof_site *site);
uint64_t span_begin_tagged(const struct treeprof_site *site, struct treeprof_value tag);
uint64_t span_begin_untimed(const struct treeprof_site *site, struct treeprof_value tag);
uint64_t span_begin_suppressed(void);
void span_end(uint64_t id);

#endif
