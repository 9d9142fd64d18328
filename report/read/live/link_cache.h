/* Caches the texts, modules and symbols of one read, keyed by a link and a `detail`. */
#ifndef REPORT_READ_LIVE_LINK_CACHE_H
#define REPORT_READ_LIVE_LINK_CACHE_H

#include "report/read/live/reading.h"

/* Values of `detail`. Any other is the address of a function in the module at `link`. */
#define CACHED_TEXT UINT64_MAX
#define CACHED_MODULE (UINT64_MAX - 1)
#define CACHED_SITE (UINT64_MAX - 2)
#define CACHED_UNDERCOUNTED (UINT64_MAX - 3) /* Here `link` is a symbol. */
#define CACHED_LOCK_NAME (UINT64_MAX - 4)    /* Here it is a lock's address and kind. */
#define CACHED_WAKER (UINT64_MAX - 6)

/* How often each byte may be read before the links are taken to form a loop. */
enum {
    READS_PER_BYTE = 8
};

bool link_cache_get(const struct reading *reading, uint64_t link, uint64_t detail, uint64_t *value);
uint64_t link_cache_add(struct reading *reading, uint64_t link, uint64_t detail, uint64_t value);

void reading_follow_growth(struct reading *reading);
uint64_t reading_ticks_at(const struct reading *reading, uint64_t monotonic_ns);

/* `names_function` tells a site of TREEPROF_FUNCTION. */
uint32_t symbol_of_site(struct reading *reading, uint64_t site_link, bool *names_function);

#endif
