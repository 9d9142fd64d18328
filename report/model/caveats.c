#include "report/model/caveats.h"

#include "report/model/dropped.h"
#include "report/model/metric.h"
#include "report/model/units.h"

#include <stdlib.h>

bool process_records_metric(const struct process *process, text_id key)
{
    ARRAY_EACH(recorded, process->metrics)
        if (*recorded == key)
            return true;
    return false;
}

static void add_new_note(note_list *notes, const char *sentence)
{
    ARRAY_EACH(note, *notes)
        if (strcmp(*note, sentence) == 0)
            return;
    *ARRAY_ADD(*notes) = copy_text(sentence);
}

static void note_dropped(note_list *notes, const struct profile *profile)
{
    uint64_t *sums = allocate(profile->texts.count + 1, sizeof *sums);
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(dropped, process->dropped)
            sums[dropped->key] = add_saturating(sums[dropped->key], dropped->count);
    for (text_id key = 1; key <= profile->texts.count; key++) {
        if (!sums[key])
            continue;
        char *words = dropped_describe(profile_text(profile, key), sums[key]);
        *ARRAY_ADD(*notes) = format_text("Dropped: %s", words);
        free(words);
    }
    free(sums);
}

note_list profile_caveats(const struct profile *profile)
{
    note_list notes = {0};
    ARRAY_EACH(process, profile->processes) {
        if (!process->complete)
            add_new_note(&notes, "A process had not reached exit: its open calls count up to the "
                                 "end of the profile.");
        ARRAY_EACH(warning, process->warnings)
            add_new_note(&notes, profile_text(profile, *warning));
    }
    if (profile_has_times(profile) && !profile_has_waits(profile))
        add_new_note(&notes, "CPU samples see no wait: wall time here is only the CPU time.");
    note_dropped(&notes, profile);
    return notes;
}

void note_list_free(note_list *notes)
{
    ARRAY_EACH(note, *notes)
        free(*note);
    free(notes->items);
    *notes = (note_list){0};
}
