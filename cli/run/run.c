#include "cli/run/run.h"

#include "cli/commands.h"
#include "cli/messages.h"

#include <stdlib.h>

void run_set_variable(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        memory_exhausted();
    free(value);
}

static int record(char **command, const struct options *options)
{
    struct error error;
    if (!run_preload(options, &error) || !run_identify(&error)) {
        cli_fail(&error);
        return STATUS_RUN_FAILED;
    }
    bool warned = run_warn_before(command[0], options);
    struct run_list list = run_list_create();
    bool knows_profiles = list.path != NULL;
    struct run_outcome outcome = run_child(command);
    if (outcome.ending.signal && !options->quiet)
        cli_note("%s was ended by signal %d (%s)", command[0], outcome.ending.signal,
                 strsignal(outcome.ending.signal));
    run_entries entries = run_list_take(&list);
    bool recorded = run_collect(&entries, &outcome, options);
    warned |= run_warn_after(&entries, options, !recorded);
    if (outcome.started && knows_profiles && !recorded && !warned)
        run_explain_nothing(command[0], &entries, options);
    run_entries_free(&entries);
    return outcome.status;
}

int command_run(int argc, char **argv)
{
    struct options options;
    char **command = run_parse(argc, argv, &options);
    int status = record(command, &options);
    free((void *)command);
    return status;
}
