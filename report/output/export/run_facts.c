#include "report/output/export/run_facts.h"

#include "report/model/endings.h"
#include "report/output/export/words.h"

#include <inttypes.h>
#include <stdlib.h>

char *process_command_line(const struct profile *profile, const struct process *process)
{
    size_t size = 1;
    ARRAY_EACH(word, process->command)
        size += profile_text_length(profile, *word) + 1;
    char *line = allocate(size, 1), *end = line;
    ARRAY_EACH(word, process->command) {
        if (word != process->command.items)
            *end++ = ' ';
        end = stpcpy(end, profile_text(profile, *word));
    }
    return line;
}

/* Takes over `value`. */
static void add_fact(run_facts *facts, const char *prefix, const char *key, char *value)
{
    struct run_fact *fact = ARRAY_ADD(*facts);
    fact->key = format_text("%s%s", prefix, key);
    fact->value = value;
}

run_facts run_facts_of(const struct profile *profile, const struct process *process)
{
    run_facts facts = {0};
    add_fact(&facts, "", "command", process_command_line(profile, process));
    add_fact(&facts, "", "pid", format_text("%u", process->pid));
    add_fact(&facts, "", "host", copy_text(profile_text(profile, process->host)));
    add_fact(&facts, "", "run", copy_text(profile_text(profile, process->run)));
    add_fact(&facts, "", "mode", copy_text(mode_word(process->mode)));
    add_fact(&facts, "", "complete", copy_text(process->complete ? "true" : "false"));
    add_fact(&facts, "", "ending", copy_text(ending_word(process)));
    if (process->sample != SAMPLE_NONE)
        add_fact(&facts, "", "sample", copy_text(sample_word(process->sample)));
    if (process->rank >= 0)
        add_fact(&facts, "", "rank", format_text("%d", process->rank));
    if (process->peak_rss_bytes)
        add_fact(&facts, "", "peak_rss_bytes", format_text("%" PRIu64, process->peak_rss_bytes));
    ARRAY_EACH(pair, process->metadata)
        add_fact(&facts, "metadata.", profile_text(profile, pair->key),
                 copy_text(profile_text(profile, pair->value)));
    ARRAY_EACH(dropped, process->dropped)
        add_fact(&facts, "dropped.", profile_text(profile, dropped->key),
                 format_text("%" PRIu64, dropped->count));
    return facts;
}

void run_facts_free(run_facts *facts)
{
    ARRAY_EACH(fact, *facts) {
        free(fact->key);
        free(fact->value);
    }
    free(facts->items);
    *facts = (run_facts){0};
}
