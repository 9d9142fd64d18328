#include "shim/intern.h"

#include "shim/text.h"

enum {
    BUCKET_BITS = 17
};

static struct live_string **buckets;

bool intern_start(void)
{
    size_t size = sizeof(void *) << BUCKET_BITS;
    if (buckets)
        system_unmap(buckets, size);
    buckets = system_map(size);
    return buckets;
}

struct live_string *intern_bytes(struct slab *slab, const void *bytes, size_t length)
{
    uint32_t hash = string_hash(bytes, length);
    struct live_string **bucket = &buckets[hash * 0x9e3779b1U >> (32 - BUCKET_BITS)];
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

bool note_add_strings(enum live_note_kind kind, struct live_string *key, struct live_string *value)
{
    for (struct live_note *note = arena_first(LIVE_NOTES); note; note = note->next) {
        if (note->kind == kind && note->key == key) {
            PUBLISH(note->value, value);
            return true;
        }
    }
    struct live_note *note = key ? arena_allocate(sizeof *note, ARENA_RESERVE) : NULL;
    if (!note)
        return false;
    *note = (struct live_note){.key = key, .value = value, .kind = kind};
    arena_push(LIVE_NOTES, note, &note->next);
    return true;
}

void note_add(enum live_note_kind kind, const char *key, const char *value)
{
    note_add_strings(kind, intern_text(NULL, key), value ? intern_text(NULL, value) : NULL);
}
