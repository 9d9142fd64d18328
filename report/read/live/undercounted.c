#include "report/read/live/undercounted.h"

#include "report/model/dropped.h"
#include "report/read/live/link_cache.h"

static bool is_undercounted(const struct reading *reading, uint32_t symbol)
{
    uint64_t ignored;
    return link_cache_get(reading, symbol, CACHED_UNDERCOUNTED, &ignored);
}

void undercounted_note(struct reading *reading, uint64_t key, uint32_t symbol)
{
    unsigned bit = live_undercounted_bit(live_key_address(key));
    if (live_key_kind(key) != LIVE_NODE_MARKER &&
        reading->live.undercounted[bit / 64] >> bit % 64 & 1 && !is_undercounted(reading, symbol))
        link_cache_add(reading, symbol, CACHED_UNDERCOUNTED, 0);
}

/* The bits outlast a reset, and these counts don't. */
static bool has_dropped_calls(struct reading *reading)
{
    static const enum live_dropped kinds[] = {LIVE_DROPPED_SIGNAL_CALLS, LIVE_DROPPED_VFORK_CALLS,
                                              LIVE_DROPPED_CALLS, LIVE_DROPPED_OVERFLOW_CALLS};
    ARRAY_EACH(entry, reading->process->dropped)
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            if (strcmp(profile_text(reading->profile, entry->key), dropped_key(kinds[i])) == 0)
                return true;
    return false;
}

void undercounted_mark(struct reading *reading)
{
    if (!has_dropped_calls(reading))
        return;
    ARRAY_EACH(thread, reading->process->threads)
        ARRAY_EACH(node, thread->nodes)
            if (is_undercounted(reading, node->symbol))
                node->flags |= NODE_CALLS_INEXACT;
}
