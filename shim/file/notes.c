#include "shim/file/notes.h"

#include "shim/file/intern.h"
#include "shim/file/state.h"
#include "shim/os/say.h"

enum {
    SLOT_BITS = 15,
    MAX_METADATA_KEYS = 16000 /* The rest of LIVE_MAX_NOTES is for warnings and metrics. */
};

/* An open-addressed index of the notes, by kind and key. It is never more than half full. */
static struct live_note **slots;
static uint32_t note_count, metadata_count;

bool notes_start(void)
{
    if (slots)
        system_unmap((void *)slots, sizeof(void *) << SLOT_BITS);
    slots = (struct live_note **)system_map(sizeof(void *) << SLOT_BITS);
    note_count = metadata_count = 0;
    return slots;
}

static bool has_room_for(enum live_note_kind kind)
{
    static bool warned;
    if (kind != LIVE_NOTE_METADATA)
        return LOAD(note_count) < LIVE_MAX_NOTES;
    if (LOAD(metadata_count) < MAX_METADATA_KEYS)
        return true;
    if (!__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
        warn("a process keeps at most 16,000 metadata keys, so further ones are left out; ",
             "use a record or a tag for what changes", NULL);
    return false;
}

bool note_add_strings(enum live_note_kind kind, struct live_string *key, struct live_string *value)
{
    struct live_note *added = NULL;
    for (uint64_t at = (uintptr_t)key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS); key; at++) {
        struct live_note **slot = &slots[at % (1 << SLOT_BITS)], *note = LOAD(*slot);
        if (!note) {
            if (!added && has_room_for(kind))
                added = arena_allocate(sizeof *added, ARENA_RESERVE);
            if (!added)
                return false;
            *added = (struct live_note){.key = key, .value = value, .kind = kind};
            if (SWAP_IF(*slot, note, added)) {
                __atomic_fetch_add(&note_count, 1, __ATOMIC_RELAXED);
                __atomic_fetch_add(&metadata_count, kind == LIVE_NOTE_METADATA, __ATOMIC_RELAXED);
                arena_push(LIVE_NOTES, added, &added->next);
                return true;
            }
        }
        if (note->kind == kind && note->key == key) {
            PUBLISH(note->value, value);
            return true;
        }
    }
    return false;
}

bool note_add(enum live_note_kind kind, const char *key, const char *value)
{
    struct live_string *stored = value ? intern_text(NULL, value) : NULL;
    return (stored || !value) && note_add_strings(kind, intern_text(NULL, key), stored);
}

static void keep_warning(const char *line)
{
    note_add(LIVE_NOTE_WARNING, line, NULL);
}

void warn(const char *first, const char *second, const char *third)
{
    say_and_keep(first, second, third, process_has_profile() ? keep_warning : NULL);
}
