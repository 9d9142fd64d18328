/* What one read has already worked out, by the link that it came from. */
#ifndef REPORT_READ_LIVE_LINK_CACHE_H
#define REPORT_READ_LIVE_LINK_CACHE_H

#include "report/read/live/reading.h"

/* Any other `detail` is the address of a function in the module at `link`. */
#define KNOWN_TEXT UINT64_MAX
#define KNOWN_MODULE (UINT64_MAX - 1)
#define KNOWN_SITE (UINT64_MAX - 2)
#define KNOWN_UNDERCOUNTED (UINT64_MAX - 3) /* Here `link` is a symbol. */
#define KNOWN_LOCK_NAME (UINT64_MAX - 4)    /* Here it is a lock's address and kind. */
#define KNOWN_WAKER (UINT64_MAX - 6)

/* A sound file needs few: trees are read more than once. */
enum {
    READS_PER_BYTE = 8
};

bool link_cache_get(const struct reading *reading, uint64_t link, uint64_t detail, uint64_t *value);
uint64_t known_add(struct reading *reading, uint64_t link, uint64_t detail, uint64_t value);

void reading_follow_growth(struct reading *reading);
uint64_t reading_ticks_at(const struct reading *reading, uint64_t monotonic_ns);

/* `names_function` tells a site of TREEPROF_FUNCTION. */
uint32_t symbol_of_site(struct reading *reading, uint64_t site_link, bool *names_function);

#endif
