#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/read/store/store.h"

#include <stdlib.h>

/* One bad file does not keep the others from being sealed. */
static int seal_files(const string_list *files, bool quiet)
{
    int status = STATUS_OK;
    ARRAY_EACH(path, *files) {
        struct error error;
        struct profile profile = {0};
        if (!store_seal(*path, quiet ? NULL : &profile, NULL, NULL, &error)) {
            status = cli_fail(&error);
        } else if (!quiet) {
            cli_note("%s is sealed", *path);
            /* For example, that the program was rebuilt, and its names are now lost. */
            cli_note_caveats(&profile, CAVEAT_WARNINGS);
        }
        profile_free(&profile);
    }
    return status;
}

int command_seal(int argc, char **argv)
{
    bool quiet = false;
    const struct cli_option options[] = {
        {"quiet", 'q', OPTION_FLAG, &quiet, NULL, "Print only errors"},
        {0},
    };
    const struct cli_command command = {
        .name = "seal",
        .usage = "[OPTIONS] [FILE or FOLDER]...",
        .summary = "Embeds names, files and lines in the profile of a process that crashed or was "
                   "killed, so that it still reads after the program is rebuilt. A sealed file "
                   "stays as it is. With no file, seals the newest run in this folder.",
        .examples = "treeprof seal app.4242.treeprof",
        .options = options,
    };
    text_list operands = cli_parse(&command, argc, argv);
    string_list files = {0};
    struct error error;
    int status = store_list_all(&files, operands.items, operands.count, &error)
                     ? seal_files(&files, quiet)
                     : cli_fail(&error);
    string_list_free(&files);
    free(operands.items);
    return status;
}
