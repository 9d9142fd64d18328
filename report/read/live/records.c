/* Checked access to a live file's records. */
#include "report/read/live/link_cache.h"

#define TREEPROF_DISABLE
#include "treeprof.h"

bool reading_damaged(struct reading *reading, const char *what)
{
    if (!reading->failed)
        fail(reading->error, "damaged: %s", what);
    reading->failed = true;
    return false;
}

const void *reading_bytes(struct reading *reading, uint64_t link, uint64_t size)
{
    uint64_t offset = link - reading->live.base;
    if (offset > reading->size || size > reading->size - offset)
        reading_follow_growth(reading);
    if (offset > reading->size || size > reading->size - offset) {
        reading_damaged(reading, "a link leads outside the file");
        return NULL;
    }
    if (size > reading->budget) {
        reading_damaged(reading, "its links form a loop");
        return NULL;
    }
    reading->budget -= size;
    return reading->bytes + offset;
}

/* A running program may link to what it added after the header was read. */
void reading_follow_growth(struct reading *reading)
{
    uint64_t length;
    memcpy(&length, reading->bytes + offsetof(struct file_header, length), sizeof length);
    if (length > reading->size && length <= reading->mapped) {
        reading->budget += (length - reading->size) * READS_PER_BYTE;
        reading->size = length;
    }
}

void reading_renew_budget(struct reading *reading)
{
    reading->budget = reading->size * READS_PER_BYTE;
}

static bool is_zero(const unsigned char *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

bool reading_sized_record(struct reading *reading, uint64_t link, size_t stored, void *record,
                          size_t size)
{
    const unsigned char *bytes = reading->failed ? NULL : reading_bytes(reading, link, stored);
    const unsigned char *frozen =
        bytes && stored && reading->frozen ? reading->frozen + (bytes - reading->bytes) : NULL;
    if (frozen && !is_zero(frozen, stored))
        bytes = frozen;
    copy_padded(record, size, bytes ? (const void *)bytes : "", bytes ? stored : 0);
    return bytes;
}

bool reading_record(struct reading *reading, enum live_section type, uint64_t link, void *record,
                    size_t size)
{
    return reading_sized_record(reading, link, reading->record_sizes[type], record, size);
}

struct cache_search {
    const struct reading *reading;
    uint64_t link, detail;
};

static bool entry_matches(const void *context, uint32_t item)
{
    const struct cache_search *search = context;
    const struct cache_entry *entry = &search->reading->cache.items[item];
    return entry->link == search->link && entry->detail == search->detail;
}

bool link_cache_get(const struct reading *reading, uint64_t link, uint64_t detail, uint64_t *value)
{
    struct cache_search search = {reading, link, detail};
    uint32_t item = index_find(&reading->cache_index, hash_mix(hash_mix(0, link), detail),
                               entry_matches, &search);
    if (item != INDEX_NONE)
        *value = reading->cache.items[item].value;
    return item != INDEX_NONE;
}

uint64_t link_cache_add(struct reading *reading, uint64_t link, uint64_t detail, uint64_t value)
{
    index_add(&reading->cache_index, hash_mix(hash_mix(0, link), detail), reading->cache.count);
    *ARRAY_ADD(reading->cache) = (struct cache_entry){link, detail, value};
    return value;
}

text_id reading_text(struct reading *reading, uint64_t string_link)
{
    uint64_t id = NO_TEXT;
    struct live_string string;
    if (!string_link || link_cache_get(reading, string_link, CACHED_TEXT, &id) ||
        !reading_record(reading, LIVE_STRINGS, string_link, &string, sizeof string))
        return (text_id)id;
    const void *bytes =
        reading_bytes(reading, string_link + reading->record_sizes[LIVE_STRINGS], string.length);
    if (!bytes)
        return NO_TEXT;
    id = profile_intern_bytes(reading->profile, bytes, string.length);
    return (text_id)link_cache_add(reading, string_link, CACHED_TEXT, id);
}

struct datum reading_datum(struct reading *reading, uint64_t type, uint64_t bits)
{
    _Static_assert((int)TREEPROF_TYPE_BYTES == (int)DATUM_BYTES, "the two enums have one order");
    if (type == DATUM_NONE || type > DATUM_BYTES)
        return (struct datum){0};
    if (type == DATUM_STRING || type == DATUM_BYTES) {
        bits = reading_text(reading, bits);
        bits = bits ? bits : profile_intern(reading->profile, "");
    }
    return (struct datum){bits, (uint32_t)type};
}

uint64_t reading_ns(const struct reading *reading, uint64_t ticks)
{
    const struct live_clock_point *first = &reading->live.first, *latest = &reading->latest;
    __uint128_t ns = (__uint128_t)ticks * (latest->monotonic_ns - first->monotonic_ns) /
                     (latest->ticks - first->ticks);
    return ns > UINT64_MAX ? UINT64_MAX : (uint64_t)ns;
}

uint64_t reading_monotonic_ns(const struct reading *reading, uint64_t ticks)
{
    const struct live_clock_point *first = &reading->live.first;
    if (ticks < first->ticks)
        return first->monotonic_ns;
    return add_saturating(first->monotonic_ns, reading_ns(reading, ticks - first->ticks));
}

uint64_t reading_ticks_at(const struct reading *reading, uint64_t monotonic_ns)
{
    const struct live_clock_point *first = &reading->live.first, *latest = &reading->latest;
    if (monotonic_ns < first->monotonic_ns)
        return first->ticks;
    return first->ticks + (uint64_t)((__uint128_t)(monotonic_ns - first->monotonic_ns) *
                                     (latest->ticks - first->ticks) /
                                     (latest->monotonic_ns - first->monotonic_ns));
}

void reading_add_metric(struct reading *reading, uint32_t node, enum metric_id id, uint64_t value)
{
    if (value > 0)
        thread_add_amount(reading->thread, node, AMOUNT_METRIC,
                          profile_intern(reading->profile, metric_table[id].name), value);
}
