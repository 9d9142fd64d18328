#include "cli/inputs.h"

#include "cli/messages.h"
#include "report/model/ranks.h"
#include "report/read/store/store.h"

#include <stdlib.h>

static void note_choice(const path_list *files, const struct profile *profile)
{
    if (files->count == 1)
        cli_note("reading the newest run: %s", files->items[0]);
    else if (files->count > 1)
        cli_note("reading the newest run: %s and %u more", files->items[0], files->count - 1);
    /* Ranks that a launcher starts apart can't share a run ID. */
    if (ranks_count(profile) == 1)
        cli_note("that is one rank of a job; to read them all, name their folder");
}

static uint32_t count_runs(const struct profile *profile)
{
    bool *seen = allocate((size_t)profile->texts.count + 1, sizeof *seen);
    uint32_t runs = 0;
    ARRAY_EACH(process, profile->processes) {
        runs += !seen[process->run];
        seen[process->run] = true;
    }
    free(seen);
    return runs;
}

bool cli_load(struct profile *profile, const char *const *paths, size_t count,
              const struct filter *filter, struct error *error)
{
    path_list files = {0};
    bool done = store_list_all(&files, paths, count, error) &&
                store_read_all(profile, &files, cli_progress, error) &&
                (!filter || filter_apply(filter, profile, error));
    cli_progress_end();
    uint32_t repeats = profile_sort_and_dedup(profile);
    if (done && !count)
        note_choice(&files, profile);
    path_list_free(&files);
    if (!done)
        return false;
    if (repeats)
        cli_note("left out %u %s of a process given twice; its latest counts once", repeats,
                 repeats == 1 ? "copy or earlier snapshot" : "copies or earlier snapshots");
    uint32_t runs = count_runs(profile);
    if (runs > 1)
        cli_note("merging %u runs", runs);
    return true;
}
