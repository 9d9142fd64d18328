#include "cli/inputs.h"

#include "cli/messages.h"
#include "report/model/ranks.h"
#include "report/model/trace_names.h"
#include "report/read/store/store.h"

#include <stdlib.h>

static void note_choice(const string_list *files, const struct profile *profile)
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

static bool read_all(struct profile *profile, const string_list *files, struct error *error)
{
    struct symbolizer *symbolizer = symbolizer_create();
    bool done = true;
    for (uint32_t i = 0; done && i < files->count; i++) {
        cli_progress("reading", i, files->count);
        done = store_read(profile, files->items[i], symbolizer, error);
    }
    symbolizer_free(symbolizer);
    trace_names_drop_false_alarms(profile);
    return done;
}

bool cli_load_runs(struct profile *profile, const char *const *paths, size_t count,
                   const struct filter *filter, struct error *error)
{
    string_list files = {0};
    bool done = store_list_all(&files, paths, count, error) && read_all(profile, &files, error) &&
                (!filter || filter_apply(filter, profile, error));
    cli_progress_end();
    uint32_t repeats = profile_sort_and_dedup(profile);
    if (done && !count)
        note_choice(&files, profile);
    string_list_free(&files);
    if (done && repeats)
        cli_note("left out %u %s of a process given twice; its latest counts once", repeats,
                 repeats == 1 ? "copy or earlier snapshot" : "copies or earlier snapshots");
    return done;
}

bool cli_load(struct profile *profile, const char *const *paths, size_t count,
              const struct filter *filter, struct error *error)
{
    if (!cli_load_runs(profile, paths, count, filter, error))
        return false;
    uint32_t runs = count_runs(profile);
    if (runs > 1)
        cli_note("merging %u runs", runs);
    return true;
}

void cli_note_caveats(const struct profile *profile, int kinds)
{
    string_list caveats = profile_caveats(profile, kinds);
    ARRAY_EACH(caveat, caveats)
        cli_note("%s", *caveat);
    string_list_free(&caveats);
}
