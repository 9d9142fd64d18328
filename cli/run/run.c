#include "cli/run/run.h"

#include "cli/commands.h"
#include "cli/messages.h"

#include <stdlib.h>
#include <unistd.h>

void run_set_variable(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        memory_exhausted();
    free(value);
}

struct session {
    char **command;
    struct options options;
    uint32_t repeats;
    bool warned;
    int status; /* The first that was not 0. */
};

/* False if another run would be of no use, or is not wanted. */
static bool record_once(struct session *session, bool is_last)
{
    const char *program = session->command[0];
    const struct options *options = &session->options;
    struct run_list list = run_list_create();
    bool knows_profiles = list.path != NULL;
    struct run_outcome outcome = run_child(session->command, is_last);
    if (outcome.ending.signal && !options->quiet)
        cli_note("%s was ended by signal %d (%s)", program, outcome.ending.signal,
                 strsignal(outcome.ending.signal));
    bool goes_on = outcome.started && !outcome.ending.signal && !outcome.told_to_stop;
    struct options collecting = *options;
    collecting.quiet |= goes_on && !is_last; /* One summary is enough. */
    run_entries entries = run_list_take(&list);
    bool recorded = run_collect(&entries, &outcome, &collecting);
    session->warned |= run_warn_after(&entries, options, !recorded);
    if (outcome.started && knows_profiles && !recorded && !session->warned)
        run_explain_nothing(program, &entries, options);
    run_entries_free(&entries);
    session->status = session->status ? session->status : outcome.status;
    return goes_on && (recorded || !knows_profiles);
}

static bool record(struct session *session, struct error *error)
{
    if (!run_preload(&session->options, error))
        return false;
    session->warned = run_warn_before(session->command[0], &session->options);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    uint32_t done = 0;
    for (bool goes_on = true; goes_on && done < session->repeats; done++) {
        if (!run_identify(done, error))
            return false;
        if (done > 0 && input_start >= 0) /* Each run reads the same input, if that is a file. */
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        goes_on = record_once(session, done + 1 == session->repeats);
    }
    if (done < session->repeats)
        cli_note("stopped after run %u of %u", done, session->repeats);
    else if (done > 1 && !session->options.quiet)
        cli_note("that was the last of %u runs; to read or compare them all, name their folder",
                 done);
    return true;
}

int command_run(int argc, char **argv)
{
    struct session session = {0};
    session.command = run_parse(argc, argv, &session.options, &session.repeats);
    struct error error;
    if (!record(&session, &error)) {
        cli_fail(&error);
        session.status = STATUS_RUN_FAILED;
    }
    free((void *)session.command);
    return session.status;
}
