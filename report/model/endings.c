#include "report/model/endings.h"

#include <signal.h>
#include <stdio.h>

const char *ending_word(const struct process *process)
{
    static const char *const words[ENDING_KINDS] = {
        [ENDING_UNKNOWN] = "unknown", [ENDING_EXIT] = "exit", [ENDING_DIRECT_EXIT] = "_exit",
        [ENDING_SIGNAL] = "signal",   [ENDING_EXEC] = "exec", [ENDING_SNAPSHOT] = "snapshot",
        [ENDING_RUNNING] = "running"};
    return words[process->ending];
}

bool process_was_cut_short(const struct process *process)
{
    return process->ending == ENDING_SIGNAL || process->ending == ENDING_UNKNOWN;
}

/* "the process", or "2 of 5 processes". */
struct subject {
    char text[48];
};

static struct subject subject_of(const struct profile *profile, uint32_t count)
{
    struct subject subject = {"the process"};
    if (profile->processes.count > 1)
        snprintf(subject.text, sizeof subject.text, "%u of %u processes", count,
                 profile->processes.count);
    return subject;
}

static uint32_t count_endings(const struct profile *profile, enum ending_kind kind)
{
    uint32_t count = 0;
    ARRAY_EACH(process, profile->processes)
        count += process->ending == kind;
    return count;
}

static void add_signals(string_list *sentences, const struct profile *profile)
{
    uint32_t counts[NSIG] = {0};
    ARRAY_EACH(process, profile->processes)
        if (process->ending == ENDING_SIGNAL)
            counts[process->end_code > 0 && process->end_code < NSIG ? process->end_code : 0]++;
    for (int number = 0; number < NSIG; number++)
        if (counts[number])
            string_list_format(sentences, "Incomplete: signal %d (%s) ended %s.", number,
                               strsignal(number), subject_of(profile, counts[number]).text);
}

void endings_add_unfinished(string_list *sentences, const struct profile *profile)
{
    uint32_t running = count_endings(profile, ENDING_RUNNING);
    uint32_t snapshots = count_endings(profile, ENDING_SNAPSHOT);
    uint32_t unknown = count_endings(profile, ENDING_UNKNOWN);
    if (running && profile->processes.count == 1)
        string_list_format(sentences, "The process is still running.");
    else if (running)
        string_list_format(sentences, "Still running: %s.", subject_of(profile, running).text);
    if (snapshots)
        string_list_format(sentences, "A snapshot, taken while %s ran.",
                           subject_of(profile, snapshots).text);
    add_signals(sentences, profile);
    if (unknown)
        string_list_format(sentences,
                           "Incomplete: %s ended unseen, by a signal or by a bare system call, "
                           "which is how Go exits.",
                           subject_of(profile, unknown).text);
}

void endings_add_ordinary(string_list *sentences, const struct profile *profile)
{
    uint32_t counts[UINT8_MAX + 1] = {0}, execs = count_endings(profile, ENDING_EXEC);
    ARRAY_EACH(process, profile->processes)
        if ((process->ending == ENDING_EXIT || process->ending == ENDING_DIRECT_EXIT) &&
            process->end_code > 0)
            counts[(uint8_t)process->end_code]++;
    for (int status = 1; status <= UINT8_MAX; status++)
        if (counts[status])
            string_list_format(sentences, "The exit status of %s was %d.",
                               subject_of(profile, counts[status]).text, status);
    if (execs)
        string_list_format(sentences, "Another program replaced %s, through exec.",
                           subject_of(profile, execs).text);
}
