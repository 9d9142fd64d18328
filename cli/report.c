#include "report/output/text/report.h"
#include "base/shell.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"

#include <stdlib.h>

static text_list parse(int argc, char **argv, struct report_options *report, struct filter *filter)
{
    const char *views = "", *views_help = "What to show:";
    for (size_t i = 0; i < report_view_count; i++) {
        views = help_text("%s%s%s", views, i ? "|" : "", report_views[i].name);
        views_help = help_add_value(views_help, report_views[i].name, report_views[i].help);
    }
    const struct cli_option options[] = {
        {"view", 0, OPTION_CHOICE, &report->view, views, views_help},
        {"function", 0, OPTION_TEXT, &report->function, "RE",
         "Callers, callees and sampled lines of the functions that match"},
        {"source", 0, OPTION_TEXT, &report->source, "FILE",
         "A source file with the cost of its functions and sampled lines"},
        {"show-trace", 0, OPTION_COUNT, &report->trace, "N",
         "The Nth slowest trace, in time order"},
        {"rollup", 0, OPTION_LIST, &report->rollups, "TITLE=PREFIX,...",
         "Also sum the names that start with these prefixes; repeatable"},
        {"metric", 'm', OPTION_TEXT, &report->metric, "NAME", help_for_metric()},
        {"threads", 0, OPTION_FLAG, &report->threads, NULL, "Show each thread and fiber apart"},
        {"sort", 0, OPTION_CHOICE, &report->sort, SORT_WORDS,
         "Largest total (default in the tree), largest self (default in lists), or first call "
         "first"},
        {"percent", 0, OPTION_CHOICE, &report->percent, PERCENT_WORDS,
         "What the tree's percentages are of (root)"},
        {"depth", 0, OPTION_COUNT, &report->depth, "N", "At most N levels of the tree"},
        {"limit", 0, OPTION_COUNT, &report->limit, "N",
         "At most N paths, functions, locks or traces; 0 is all"},
        {"fold", 0, OPTION_CHOICE, &report->fold, FOLD_WORDS,
         "Shorten a long tree: fold recursion and wrappers, and put idle threads last (auto: on a "
         "terminal)"},
        {"hide-below", 0, OPTION_PERCENT, &report->hide_below, "PCT",
         "Fold smaller rows into one (1)"},
        {"dim-below", 0, OPTION_PERCENT, &report->dim_below, "PCT", "Dim smaller rows (2.5)"},
        {"highlight-above", 0, OPTION_PERCENT, &report->highlight_above, "PCT",
         "Make larger rows stand out (25)"},
        {"self-rows", 0, OPTION_FLAG, &report->self_rows, NULL,
         "Add a row for the time that is not in any child"},
        {"per-call", 0, OPTION_FLAG, &report->per_call, NULL,
         "Add the shortest, average and longest call"},
        {"full-names", 0, OPTION_FLAG, &report->full_names, NULL, "Show C++ names whole"},
        {"all-records", 0, OPTION_FLAG, &report->all_records, NULL,
         "Show all of a row's records, whole, and not just the first 8"},
        {"context", 0, OPTION_COUNT, &report->context, "N",
         "Source lines around each line with a cost (3 with --function, all with --source)"},
        {"width", 0, OPTION_COUNT, &report->width, "N",
         "Fit the report to N characters a line (the terminal's); 0 is no limit"},
        {"columns", 0, OPTION_TEXT, &report->columns, "TITLE,...",
         "Only these columns and the name, in this order, such as total,calls,location"},
        {0},
    };
    const struct cli_command command = {
        .name = "report",
        .usage = "[OPTIONS] [FILE or FOLDER]...",
        .summary = "Prints where the time went. Merges all the profiles that it is given; with "
                   "none, reads the newest run in this folder.",
        .examples = "treeprof report\n"
                    "treeprof report --view summary\n"
                    "treeprof report --view flat --metric cpu app.4242.treeprof\n"
                    "treeprof report --focus '^parse' --hide '^std::' --depth 4\n"
                    "treeprof report --function read_block",
        .options = options,
        .filter = filter,
        .notes = "RE is a POSIX extended regular expression, and matches anywhere in the text. "
                 "Filters may be repeated.",
    };
    return cli_parse(&command, argc, argv);
}

int command_report(int argc, char **argv)
{
    struct report_options options = report_defaults();
    struct filter filter = {0};
    text_list operands = parse(argc, argv, &options, &filter);
    char *words = shell_words(operands.items, operands.count);
    options.operands = words;
    struct profile profile = {0};
    struct error error;
    bool done = report_check_options(&options, &error) &&
                cli_load(&profile, operands.items, operands.count, &filter, &error) &&
                report_print(stdout, &profile, &options, &error);
    profile_free(&profile);
    filter_free(&filter);
    free(options.rollups.items);
    free(operands.items);
    free(words);
    return done ? cli_finish_output() : cli_fail(&error);
}
