#include "report/analysis/suggest/suggest.h"

#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/analysis/suggest/flags.h"
#include "report/model/names.h"
#include "report/model/units.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_excluded(const struct candidate *function)
{
    return function->fate == FATE_EXCLUDED;
}

static bool is_lost(const struct candidate *function)
{
    return function->fate == FATE_LOST;
}

static bool is_kept_though_hot(const struct candidate *function)
{
    return function->fate == FATE_KEPT && function->is_hot;
}

static uint32_t count_functions(const struct suggestion *suggestion,
                                bool (*is_wanted)(const struct candidate *))
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < suggestion->functions.count; i++)
        count += is_wanted(&suggestion->functions.items[i]);
    return count;
}

static void list_functions(const struct suggestion *suggestion, const struct profile *profile,
                           bool (*is_wanted)(const struct candidate *), const char *heading)
{
    if (count_functions(suggestion, is_wanted) > 0)
        cli_note("%s:", heading);
    for (uint32_t i = 0; i < suggestion->functions.count; i++) {
        const struct candidate *function = &suggestion->functions.items[i];
        if (!is_wanted(function))
            continue;
        char *label = symbol_label(profile, function->symbol, NAME_SHORT | NAME_PRINTABLE);
        fprintf(stderr, "  %13s %s  %s\n", figure_count(function->calls).text,
                function->calls == 1 ? "call " : "calls", label);
        free(label);
    }
}

static void explain(const struct suggestion *suggestion, const struct profile *profile)
{
    list_functions(suggestion, profile, is_lost,
                   "gcc matches by substring, so these functions are lost too");
    list_functions(suggestion, profile, is_kept_though_hot,
                   "these hot functions stay: they are annotated, have no usable name, or would "
                   "take an annotated or important function with them");
    cli_note(
        "hot tiny functions left out: %u; calls: %s%s before, about %s predicted",
        count_functions(suggestion, is_excluded), suggestion->is_lower_bound ? "at least " : "",
        figure_count(suggestion->calls_before).text, figure_count(suggestion->calls_after).text);
}

static int suggest(const struct profile *profile, const struct compiler *compiler)
{
    if (compiler->is_clang) {
        flags_print_clang(stdout);
        cli_note(
            "clang can't leave out functions by name; rebuild with this flag, which leaves out "
            "those that are inlined, and record with: treeprof run --mode adaptive");
        return cli_finish_output();
    }
    struct suggestion suggestion =
        suggestion_make(profile, flags_system_headers(compiler->cxx_headers));
    bool has_calls = suggestion.calls_before > 0;
    if (has_calls) {
        explain(&suggestion, profile);
        flags_print_gcc(stdout, &suggestion.files, &suggestion.patterns);
    }
    suggestion_free(&suggestion);
    return has_calls ? cli_finish_output()
                     : cli_error("the profile has no calls of instrumented functions; build with "
                                 "$(treeprof flags) and profile again");
}

int command_suggest(int argc, char **argv)
{
    const char *compiler_command = NULL;
    const struct cli_option options[] = {
        {"compiler", 0, OPTION_TEXT, &compiler_command, "CC",
         "The compiler that the flags are for ($CC, or cc)"},
        {0},
    };
    const struct cli_command command = {
        .name = "suggest",
        .usage = "[OPTIONS] [FILE or FOLDER]...",
        .summary =
            "Prints, on one line, flags that instrument the profiled program without its hot "
            "tiny functions, whose hooks cost more than they do. Their time then counts as "
            "their callers'. On stderr, lists the other functions that are lost, and "
            "predicts the number of calls. With no file, takes the newest run in this folder.",
        .examples = "treeprof suggest app.4242.treeprof > treeprof.flags\n"
                    "cc -O2 $(cat treeprof.flags) app.c -o app",
        .options = options,
        .notes = "Give it a profile of a build without earlier suggestions: it can't leave out "
                 "functions that it does not see.",
    };
    text_list operands = cli_parse(&command, argc, argv);
    struct compiler compiler = {0};
    struct profile profile = {0};
    struct error error;
    bool is_ready = compiler_identify(&compiler, compiler_command, &error) &&
                    cli_load(&profile, operands.items, operands.count, NULL, &error);
    int status = is_ready ? suggest(&profile, &compiler) : cli_fail(&error);
    profile_free(&profile);
    compiler_free(&compiler);
    free((void *)operands.items);
    return status;
}
