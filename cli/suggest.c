#include "report/analysis/suggest/suggest.h"

#include "base/abbreviate.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/compiler.h"
#include "cli/inputs.h"
#include "cli/lean.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/analysis/suggest/flags.h"
#include "report/model/names.h"

#include <stdio.h>
#include <stdlib.h>

/* So that the notes fit on a screen. */
#define MOST_LISTED 7
#define WIDEST_ENTRY 57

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

static const char *why_it_stays(const struct candidate *function)
{
    if (function->fate != FATE_KEPT)
        return "";
    if (function->is_protected)
        return " (kept or annotated)";
    if (function->blocks)
        return " (it waited)";
    return function->name.entry ? " (would take others)" : " (no usable name)";
}

static void list_functions(const struct suggestion *suggestion, const struct profile *profile,
                           bool (*is_wanted)(const struct candidate *), const char *heading)
{
    const struct candidate *listed[MOST_LISTED];
    struct abbreviation names[MOST_LISTED];
    char *labels[MOST_LISTED];
    uint32_t shown = 0;
    ARRAY_EACH(function, suggestion->functions) {
        if (!is_wanted(function) || shown == MOST_LISTED)
            continue;
        char *label = symbol_label(profile, function->symbol, NAME_SHORT | NAME_PRINTABLE);
        listed[shown] = function;
        names[shown] = (struct abbreviation){.text = label,
                                             .room = WIDEST_ENTRY - strlen(why_it_stays(function))};
        labels[shown++] = label;
    }
    if (!shown)
        return;
    abbreviate_all(names, shown);
    cli_note("%s:", heading);
    for (uint32_t i = 0; i < shown; i++) {
        fprintf(stderr, "  %13s %s  %s%s\n", figure_count(listed[i]->calls).text,
                listed[i]->calls == 1 ? "call " : "calls",
                names[i].result ? names[i].result : names[i].text, why_it_stays(listed[i]));
        free(names[i].result);
        free(labels[i]);
    }
    uint32_t count = count_functions(suggestion, is_wanted);
    if (count > MOST_LISTED)
        fprintf(stderr, "  and %s more\n", figure_count(count - MOST_LISTED).text);
}

static void explain(const struct suggestion *suggestion, const struct profile *profile)
{
    list_functions(suggestion, profile, is_lost,
                   "gcc matches by substring, so these functions are lost too");
    list_functions(suggestion, profile, is_kept_though_hot, "these hot functions stay");
    cli_note(
        "hot tiny functions left out: %u; calls: %s%s before, about %s predicted",
        count_functions(suggestion, is_excluded), suggestion->is_lower_bound ? "at least " : "",
        figure_count(suggestion->calls_before).text, figure_count(suggestion->calls_after).text);
}

static bool is_of_lean_build(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes) {
        if (process->is_lean)
            return true;
    }
    return false;
}

static int suggest_for_clang(const struct profile *profile, const struct compiler *compiler)
{
    if (is_of_lean_build(profile))
        lean_print_clang_flags(compiler);
    else
        flags_print_clang(stdout);
    cli_note("clang can't leave out functions by name; rebuild with these flags, which leave out "
             "those that are inlined, and record with: treeprof run --mode adaptive");
    return cli_finish_output();
}

/* The new build is of the same kind as the profiled one, so it lacks only what is named. */
static int suggest_for_gcc(const struct profile *profile, const struct compiler *compiler,
                           const bool *is_kept)
{
    struct error error;
    char *plugin = lean_gcc_plugin(compiler, &error);
    bool is_lean = plugin && is_of_lean_build(profile);
    struct suggest_request request = {.has_plugin = plugin != NULL, .is_kept = is_kept};
    if (!is_lean)
        request.system_headers = flags_system_headers(compiler->cxx_headers);
    struct suggestion suggestion = suggestion_make(profile, &request);
    bool has_calls = suggestion.calls_before > 0;
    if (has_calls) {
        if (!plugin)
            cli_note("%s; without the plugin, names are matched by substring", error.text);
        explain(&suggestion, profile);
        if (is_lean)
            flags_print_gcc_lean(stdout, plugin, &suggestion.names);
        else if (plugin)
            flags_print_gcc_exact(stdout, &suggestion.files, plugin, &suggestion.names);
        else
            flags_print_gcc(stdout, &suggestion.files, &suggestion.names);
    }
    suggestion_free(&suggestion);
    free((void *)request.system_headers.items);
    free(plugin);
    return has_calls ? cli_finish_output()
                     : cli_error("the profile has no calls of instrumented functions; build with "
                                 "$(treeprof flags --lean) and profile again");
}

static bool mark_kept(const struct profile *profile, const char *pattern, bool *is_kept,
                      struct error *error)
{
    bool *matches = allocate(profile->symbols.count + 1, sizeof *matches);
    bool is_valid = symbols_match(profile, FILTER_NAME, pattern, matches, error), is_used = false;
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        is_kept[i] |= matches[i];
        is_used |= matches[i];
    }
    if (is_valid && !is_used)
        cli_note("--keep '%s' matches no function of the profile", pattern);
    free(matches);
    return is_valid;
}

static int suggest(const struct profile *profile, const struct compiler *compiler,
                   const text_list *keep)
{
    struct error error;
    bool *is_kept = allocate(profile->symbols.count + 1, sizeof *is_kept);
    bool is_valid = true;
    ARRAY_EACH(pattern, *keep)
        is_valid = is_valid && mark_kept(profile, *pattern, is_kept, &error);
    int status = !is_valid            ? cli_fail(&error)
                 : compiler->is_clang ? suggest_for_clang(profile, compiler)
                                      : suggest_for_gcc(profile, compiler, is_kept);
    free(is_kept);
    return status;
}

int command_suggest(int argc, char **argv)
{
    const char *compiler_command = NULL;
    text_list keep = {0};
    const struct cli_option options[] = {
        {"compiler", 0, OPTION_TEXT, &compiler_command, "CC",
         "The compiler that the flags are for ($CC, or cc)"},
        {"keep", 0, OPTION_LIST, &keep, "RE", "Never leave out the functions that match"},
        {0},
    };
    const struct cli_command command = {
        .name = "suggest",
        .usage = "[OPTIONS] [FILE or FOLDER]...",
        .summary =
            "Prints, on one line, flags that instrument the profiled program without its hot "
            "tiny functions, whose hooks cost more than they do. Their time then counts as "
            "their callers'. On stderr, predicts the number of calls, and lists other "
            "functions that are lost if gcc has no plugin headers. With no file, takes the newest "
            "run in this folder.",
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
    int status = is_ready ? suggest(&profile, &compiler, &keep) : cli_fail(&error);
    profile_free(&profile);
    compiler_free(&compiler);
    free((void *)keep.items);
    free((void *)operands.items);
    return status;
}
