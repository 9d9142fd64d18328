#include "shim/file/intern.h"

#include "shim/os/settings.h"
#include "shim/os/text.h"

enum {
    MOST_BUCKETS = 1 << 17,
    BYTES_PER_BUCKET = 1024
};

static struct live_string **buckets;
static uint64_t bucket_count;

bool intern_start(void)
{
    /* Outside the memory limit, so never more than a hundredth of it. */
    bucket_count = settings.options.max_memory / BYTES_PER_BUCKET;
    bucket_count = bucket_count < MOST_BUCKETS ? bucket_count : MOST_BUCKETS;
    size_t size = sizeof(void *) * bucket_count;
    if (buckets)
        system_unmap(buckets, size);
    buckets = system_map(size);
    return buckets;
}

struct live_string *intern_bytes(struct slab *slab, const void *bytes, size_t length)
{
    uint32_t hash = string_hash(bytes, length);
    struct live_string **bucket = &buckets[(uint32_t)(hash * 0x9e3779b1U) * bucket_count >> 32];
    struct live_string *added = NULL, *head = LOAD(*bucket);
    do {
        for (struct live_string *string = head; string; string = string->same_bucket)
            if (string->hash == hash && string_is(string, bytes, length))
                return string;
        size_t size = sizeof *added + length + 1;
        if (!added)
            added = slab ? slab_allocate(slab, size, ARENA_NORMAL)
                         : arena_allocate(size, ARENA_RESERVE);
        if (!added)
            return NULL;
        *added = (struct live_string){head, hash, (uint32_t)length};
        memcpy(added + 1, bytes, length);
    } while (!SWAP_IF(*bucket, head, added));
    return added;
}

struct live_string *intern_text(struct slab *slab, const char *text)
{
    return intern_bytes(slab, text, strlen(text));
}
