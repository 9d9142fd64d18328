/* treeprof export: a profile in another tool's format. */
#include "report/output/export/export.h"

#include "base/output.h"
#include "base/shell.h"
#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/output/export/content.h"
#include "report/output/export/stack_size.h"
#include "report/output/export/timeline.h"

#include <stdlib.h>
#include <unistd.h>

/* Parsing, messages, --help, the man page and completion all follow from this table. */
static const struct format {
    const char *name, *help;
    export_writer *from_tree, *from_timeline;     /* Either may be NULL. */
    stack_measure *tree_stacks, *timeline_stacks; /* Set if that writer repeats every stack. */
    bool is_binary;
    bool holds_notes; /* It tells its reader what the profile lacks. */
} formats[] = {
    {"json", "Everything, for scripts", export_json, .holds_notes = true},
    {"csv", "A row for each call path", export_csv, .from_timeline = export_csv_in_time_order},
    {"folded", "Stacks for flame graph tools", export_folded, export_flamechart,
     stack_size_of_folded, .timeline_stacks = stack_size_of_flamechart},
    {"svg", "A flame graph", export_svg, .from_timeline = export_svg_in_time_order},
    {"html", "One page with every view", export_html, export_html, .holds_notes = true},
    {"speedscope", "For speedscope", export_speedscope, export_speedscope_in_time_order,
     .tree_stacks = stack_size_of_speedscope},
    {"pprof", "For pprof", export_pprof, .tree_stacks = stack_size_of_pprof, .is_binary = true},
    {"callgrind", "For KCachegrind", .from_tree = export_callgrind},
    {"dot", "A call graph for Graphviz", .from_tree = export_dot},
    {"perfetto", "The timeline, for Perfetto", .from_timeline = export_perfetto, .is_binary = true},
    {"chrome", "The timeline, as Chrome trace events", .from_timeline = export_chrome},
    {"flamechart", "The timeline, as folded stacks", .from_timeline = export_flamechart,
     .timeline_stacks = stack_size_of_flamechart},
    {"otlp", "The timeline, as OpenTelemetry spans", .from_timeline = export_otlp},
};

enum writers {
    FROM_TREE = 1,
    FROM_TIMELINE = 2
};

/* The formats that have at least these writers, with commas. */
static const char *format_names(unsigned writers)
{
    const char *names = NULL;
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++)
        if ((format->from_tree || !(writers & FROM_TREE)) &&
            (format->from_timeline || !(writers & FROM_TIMELINE)))
            names = names ? help_text("%s, %s", names, format->name) : format->name;
    return names;
}

struct export_job {
    const char *format_name, *path;
    bool time_order, opens;
    const struct format *format;
    struct filter filter;
    struct export_request request;
};

static text_list parse_arguments(struct export_job *job, int argc, char **argv)
{
    const char *format_help = "One of:";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        format_help = help_add_value(format_help, formats[i].name, formats[i].help);
    const struct cli_option options[] = {
        {"format", 'f', OPTION_TEXT, &job->format_name, "F", format_help},
        {"output", 'o', OPTION_TEXT, &job->path, "FILE",
         "Write here instead of to standard output"},
        {"open", 0, OPTION_FLAG, &job->opens, NULL, "html: " OPEN_HELP},
        {"with-source", 0, OPTION_FLAG, &job->request.with_source, NULL,
         "html: embed the source text around each line that has a cost"},
        {"metric", 'm', OPTION_TEXT, &job->request.metric_name, "M", help_for_metric()},
        {"time-order", 0, OPTION_FLAG, &job->time_order, NULL,
         help_text("%s: write the timeline's single calls instead of the tree",
                   format_names(FROM_TREE | FROM_TIMELINE))},
        {"threads", 0, OPTION_FLAG, &job->request.threads_apart, NULL,
         "folded, svg, callgrind, dot: put each thread under a root of its own"},
        {"full-names", 0, OPTION_FLAG, &job->request.full_names, NULL,
         "svg, dot: do not shorten C++ names"},
        {"hide-below", 0, OPTION_PERCENT, &job->request.hide_below, "PCT",
         "dot: leave out functions under this share of the total (0.5)"},
        {0},
    };
    const struct cli_command command = {
        .name = "export",
        .usage = "--format F [OPTIONS] [PROFILE...]",
        .summary = "Writes profiles as a page, a picture, or a file for another tool. With no "
                   "PROFILE it takes the newest run in the current folder.",
        .examples = "treeprof export --format html --open\n"
                    "treeprof export --format html --with-source -o profile.html\n"
                    "treeprof export --format svg --metric wait -o wait.svg app.7.treeprof\n"
                    "treeprof export --format dot | dot -Tpdf -o calls.pdf\n"
                    "treeprof export --format perfetto -o app.pftrace",
        .options = options,
        .filter = &job->filter,
    };
    return cli_parse(&command, argc, argv);
}

static bool choose_format(struct export_job *job, struct error *error)
{
    if (!job->format_name && job->opens)
        job->format_name = "html";
    if (!job->format_name)
        return fail(error, "export needs --format: %s", format_names(0));
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (cli_is_keyword(job->format_name, formats[i].name))
            job->format = &formats[i];
    const struct format *format = job->format;
    if (!format)
        return fail(error, "unknown format '%s': use %s", job->format_name, format_names(0));
    if (job->time_order && !format->from_timeline)
        return fail(error, "%s has no form in time order: use %s", format->name,
                    format_names(FROM_TIMELINE));
    if (format->from_tree != export_html && (job->opens || job->request.with_source))
        return fail(error, "%s goes only with --format html",
                    job->opens ? "--open" : "--with-source");
    job->time_order = job->time_order || !format->from_tree;
    bool to_stdout = !job->path || strcmp(job->path, "-") == 0;
    if (format->is_binary && to_stdout && isatty(STDOUT_FILENO))
        return fail(error, "%s is a binary format: give -o FILE, or redirect the output",
                    format->name);
    return true;
}

static bool check_profile(struct export_job *job, struct error *error)
{
    struct export_request *request = &job->request;
    if (job->time_order && !timeline_was_recorded(request->profile))
        return fail(error,
                    "the profile has no timeline, which %s%s needs: record again with "
                    "'treeprof run --timeline'",
                    job->format->name, job->format->from_tree ? " --time-order" : "");
    if (!metric_find(request->profile, job->request.metric_name, &request->metric, error))
        return false;
    if (request->metric.kind == METRIC_PERCENTILE)
        return fail(error,
                    "%s does not add up along a path: json, csv and html hold it without "
                    "--metric",
                    request->metric.name);
    if (job->time_order && job->request.metric_name && request->metric.kind != METRIC_WALL)
        return fail(error, "a timeline's axis is wall time: leave out --metric %s",
                    job->request.metric_name);
    stack_measure *measure =
        job->time_order ? job->format->timeline_stacks : job->format->tree_stacks;
    return !measure || stack_size_check(measure(request), job->format->name, error);
}

static bool write_export(const struct export_job *job, struct error *error)
{
    struct output output;
    if (!output_open(&output, job->path, OUTPUT_DOCUMENT, error))
        return false;
    export_writer *write_to = job->time_order ? job->format->from_timeline : job->format->from_tree;
    if (!isatty(fileno(output.stream)))
        cli_progress("Exporting", 0, 0);
    write_to(output.stream, &job->request);
    cli_progress_end();
    if (!output_commit(&output, error))
        return false;
    if (!job->format->holds_notes)
        cli_note_caveats(job->request.profile, CAVEATS_USUAL);
    return true;
}

int command_export(int argc, char **argv)
{
    struct profile profile = {0};
    struct export_job job = {.request = {.profile = &profile, .hide_below = 0.5}};
    text_list inputs = parse_arguments(&job, argc, argv);
    char *operands = shell_words(inputs.items, inputs.count);
    job.request.operands = operands;
    struct error error;
    bool done = choose_format(&job, &error) &&
                cli_load(&profile, inputs.items, inputs.count, &job.filter, &error) &&
                check_profile(&job, &error) &&
                (!job.opens || browser_choose_path(&job.path, &error)) &&
                write_export(&job, &error);
    profile_free(&profile);
    filter_free(&job.filter);
    free(inputs.items);
    free(operands);
    done = done && (!job.opens || browser_open(job.path, &error));
    return done ? STATUS_OK : cli_fail(&error);
}
