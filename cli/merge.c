#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/output/text/summary/summary.h"
#include "report/read/store/store.h"

#include <stdlib.h>
#include <unistd.h>

static bool check_output(const char *output, struct error *error)
{
    if (!output || !*output)
        return fail(error, "merge needs -o FILE; see: treeprof merge --help");
    return strcmp(output, "-") != 0 || !isatty(STDOUT_FILENO) ||
           fail(error, "a profile is binary and is not written to a terminal; use -o FILE");
}

static bool write_merged(const struct profile *profile, const char *output, struct error *error)
{
    cli_progress("writing", 0, 0);
    bool done = store_write(profile, output, error);
    cli_progress_end();
    return done;
}

int command_merge(int argc, char **argv)
{
    const char *output = NULL;
    bool quiet = false;
    const struct cli_option options[] = {
        {"output", 'o', OPTION_TEXT, &output, "FILE", "The profile to write; - is standard output"},
        {"quiet", 'q', OPTION_FLAG, &quiet, NULL, "Leave out the summary"},
        {0},
    };
    const struct cli_command command = {
        .name = "merge",
        .usage = "-o FILE [OPTIONS] [FILE or FOLDER]...",
        .summary =
            "Writes one sealed profile that keeps each process with its rank and metadata, and "
            "says how the ranks differ. With no input, merges the newest run in this folder.",
        .examples = "treeprof merge -o job.treeprof ranks/\n"
                    "treeprof merge -o all.treeprof node1.treeprof node2.treeprof",
        .options = options,
    };
    text_list operands = cli_parse(&command, argc, argv);
    struct profile profile = {0};
    struct error error;
    bool done = check_output(output, &error) &&
                cli_load(&profile, operands.items, operands.count, NULL, &error) &&
                write_merged(&profile, output, &error);
    if (done && !quiet) {
        summary_print_totals(stderr, &profile);
        cli_note("wrote %s", output);
    }
    profile_free(&profile);
    free(operands.items);
    return done ? STATUS_OK : cli_fail(&error);
}
