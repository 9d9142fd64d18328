#include "shim/file/notes.h"

#include "shim/file/intern.h"
#include "shim/file/state.h"
#include "shim/os/say.h"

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

static void keep_warning(const char *line)
{
    note_add(LIVE_NOTE_WARNING, line, NULL);
}

void warn(const char *first, const char *second, const char *third)
{
    say_and_keep(first, second, third, process_has_profile() ? keep_warning : NULL);
}
