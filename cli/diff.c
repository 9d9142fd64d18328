/* treeprof diff: compares two sets of runs, or subtracts two snapshots. */
#include "base/output.h"
#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "report/analysis/diff/interval.h"
#include "report/output/diff_formats.h"
#include "report/output/export/export.h"
#include "report/output/text/report.h"
#include "report/read/store/store.h"

#include <stdlib.h>
#include <strings.h>

#define FORMAT_NAMES "text|json|markdown|html|svg|profile"

enum format {
    FORMAT_UNSET = -1,
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_PROFILE,
    FORMATS
};

static const struct {
    const char *extension;
    void (*write)(FILE *out, const struct diff *diff, const struct diff_style *style);
    bool has_groups; /* It can show those of --by. */
} formats[FORMATS] = {{".txt", NULL, true},
                      {".json", diff_write_json, true},
                      {".md", diff_write_markdown, true},
                      {".html", diff_write_html, true},
                      {".svg", diff_write_svg, false},
                      {".treeprof", NULL, false}};

struct diff_job {
    struct diff diff;
    struct diff_style style;
    struct filter filter;
    struct profile sides[SIDES];
    struct profile interval; /* For --subtract. */
    const char *path, *by;
    int format;
    bool subtract, opens;
};

static text_list parse_arguments(struct diff_job *job, int argc, char **argv)
{
    struct diff_settings *settings = &job->diff.settings;
    const struct cli_option options[] = {
        {"metric", 'm', OPTION_TEXT, &settings->metric, "M", help_for_metric()},
        {"fail-above", 0, OPTION_PERCENT, &settings->fail_above, "PCT",
         "Exit with 1 if a function rose by more than this, and by more than the noise"},
        {"min-impact", 0, OPTION_PERCENT, &settings->min_impact, "PCT",
         "Never fail for a rise under this share of the whole run (1)"},
        {"by", 0, OPTION_TEXT, &job->by, "program|command|meta:KEY",
         "Compare and judge each such group of processes apart, as each test of a suite"},
        {"allow-missing", 0, OPTION_FLAG, &settings->allow_missing, NULL,
         "With --by: let the gate pass although a group is only in BEFORE"},
        {"subtract", 0, OPTION_FLAG, &job->subtract, NULL,
         "Show what happened between two snapshots of one process"},
        {"format", 'f', OPTION_CHOICE, &job->format, FORMAT_NAMES,
         "By default, from the output's extension; profile is for --subtract"},
        {"output", 'o', OPTION_TEXT, &job->path, "FILE",
         "Write here instead of to standard output"},
        {"open", 0, OPTION_FLAG, &job->opens, NULL, "html: " OPEN_HELP},
        {"limit", 0, OPTION_COUNT, &job->style.limit, "N",
         "Rows in each table (15); 0 for all, even of negligible changes"},
        {"full-names", 0, OPTION_FLAG, &job->style.full_names, NULL, "Do not shorten names"},
        {"width", 0, OPTION_COUNT, &job->style.width, "N",
         "Fit text to N characters a line (the terminal's); 0 is no limit"},
        {"columns", 0, OPTION_TEXT, &job->style.columns, "TITLE,...",
         "In text, only these columns and the name, in this order, such as change,%"},
        {0},
    };
    const struct cli_command command = {
        .name = "diff",
        .usage = "[OPTIONS] BEFORE AFTER",
        .summary = "Shows what changed, by function and by path. It matches by name, so it works "
                   "across rebuilds. Give each side a folder of five or more runs to tell changes "
                   "from noise.",
        .examples = "treeprof diff old.treeprof new.treeprof\n"
                    "treeprof diff --metric cpu --fail-above 10 before/ after/\n"
                    "treeprof diff --by command --fail-above 10 -o comment.md before/ after/\n"
                    "treeprof diff --format html --open before/ after/\n"
                    "treeprof diff --subtract -o minute.treeprof early.treeprof late.treeprof",
        .options = options,
        .filter = &job->filter,
        .notes = "The exit status is 0; 1 for a regression; or 2 for an error, or if --fail-above "
                 "could not judge the runs, as after a crash.",
    };
    return cli_parse(&command, argc, argv);
}

static enum format format_of_path(const char *path)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    for (int format = 0; extension && format < FORMATS; format++) {
        if (strcasecmp(extension, formats[format].extension) == 0)
            return format;
    }
    return FORMAT_TEXT;
}

static bool read_grouping(struct diff_job *job, struct error *error)
{
    static const char meta[] = "meta:";
    struct diff_settings *settings = &job->diff.settings;
    if (!job->by)
        return !settings->allow_missing || fail(error, "--allow-missing needs --by");
    const char *word = job->by + strspn(job->by, " \t");
    if (cli_is_keyword(word, "program")) {
        settings->by = BY_PROGRAM;
    } else if (cli_is_keyword(word, "command")) {
        settings->by = BY_COMMAND;
    } else if (strncasecmp(word, meta, strlen(meta)) == 0 && word[strlen(meta)]) {
        settings->by = BY_METADATA;
        settings->meta_key = word + strlen(meta);
    } else {
        return fail(error, "--by takes program, command or meta:KEY, not '%s'", job->by);
    }
    if (job->subtract)
        return fail(error, "--by compares runs, so it can't go with --subtract");
    if (!formats[job->format].has_groups)
        return fail(error,
                    "%s shows one tree, but --by gives one for each group: write text, "
                    "markdown, html or json",
                    formats[job->format].extension + 1);
    return true;
}

static bool check_arguments(struct diff_job *job, const text_list *inputs, struct error *error)
{
    if (inputs->count != SIDES)
        return fail(error, "diff needs two profiles or folders, BEFORE and AFTER, and got %u",
                    inputs->count);
    memcpy(job->diff.inputs, inputs->items, sizeof job->diff.inputs);
    if (job->format == FORMAT_UNSET)
        job->format = job->opens ? FORMAT_HTML : format_of_path(job->path);
    if (job->opens && job->format != FORMAT_HTML)
        return fail(error, "--open goes only with --format html");
    if (job->format == FORMAT_PROFILE && !job->subtract)
        return fail(error,
                    "only --subtract gives a profile: write text, json, markdown, html or svg");
    if (job->format == FORMAT_PROFILE && !job->path)
        return fail(error, "--format profile needs -o FILE");
    if (job->style.columns && job->format != FORMAT_TEXT)
        return fail(error, "--columns goes only with --format text");
    if (job->subtract && diff_has_gate(&job->diff))
        return fail(error, "--fail-above compares runs, so it can't go with --subtract");
    if (job->subtract && job->format == FORMAT_MARKDOWN)
        return fail(error, "--subtract writes text, json, html, svg or profile, but not markdown");
    return read_grouping(job, error);
}

static bool load_and_match(struct diff_job *job, struct error *error)
{
    for (int side = 0; side < SIDES; side++)
        if (!cli_load_runs(&job->sides[side], &job->diff.inputs[side], 1, &job->filter, error))
            return false;
    if (job->diff.settings.by)
        return diff_build_groups(&job->diff, job->sides, error);
    diff_align_coverage(&job->diff, job->sides);
    return diff_build(&job->diff, job->sides, error);
}

static bool open_output(struct diff_job *job, struct output *output, struct error *error)
{
    return (!job->opens || browser_choose_path(&job->path, error)) &&
           output_open(output, job->path, OUTPUT_DOCUMENT, error);
}

static bool compare(struct diff_job *job, struct error *error)
{
    if (!load_and_match(job, error))
        return false;
    struct output output;
    if (!open_output(job, &output, error))
        return false;
    if (job->format != FORMAT_TEXT) {
        formats[job->format].write(output.stream, &job->diff, &job->style);
    } else if (!diff_write_text(output.stream, &job->diff, &job->style, error)) {
        output_abandon(&output);
        return false;
    }
    if (!output_commit(&output, error))
        return false;
    if (job->format == FORMAT_SVG) {
        ARRAY_EACH(note, job->diff.notes)
            cli_note("%s", *note);
    }
    if (!diff_passes(&job->diff) && (job->path || job->format != FORMAT_TEXT)) {
        char *verdict = diff_verdict(&job->diff, &job->style);
        cli_note("%s", verdict);
        free(verdict);
    }
    return true;
}

static bool is_level(const struct metric *metric)
{
    return metric->kind == METRIC_RECORDED && metric_info(metric->name)->is_level;
}

static bool print_heap_growth(struct diff_job *job, FILE *out, struct error *error)
{
    struct metric live;
    struct error none;
    job->diff.settings.metric = metric_table[METRIC_LIVE_BYTES].name;
    if (!metric_find(&job->interval, job->diff.settings.metric, &live, &none) || !is_level(&live))
        return true;
    if (!load_and_match(job, error))
        return false;
    fputc('\n', out);
    job->style.columns = NULL; /* Those were the tree's. */
    return diff_write_text(out, &job->diff, &job->style, error);
}

static bool print_interval(struct diff_job *job, FILE *out, struct profile *profile,
                           struct error *error)
{
    struct report_options options = report_defaults();
    options.metric = job->diff.settings.metric;
    options.limit = job->style.limit;
    options.full_names = job->style.full_names;
    options.width = job->style.width;
    options.columns = job->style.columns;
    return report_print(out, profile, &options, error) &&
           (options.metric || print_heap_growth(job, out, error));
}

static bool write_interval(struct diff_job *job, struct profile *profile, struct error *error)
{
    struct export_request request = {.profile = profile,
                                     .full_names = job->style.full_names,
                                     .metric_name = job->diff.settings.metric};
    if (!metric_find(profile, job->diff.settings.metric, &request.metric, error))
        return false;
    bool is_drawn = job->format == FORMAT_SVG || job->format == FORMAT_HTML;
    if (is_drawn && request.metric.kind == METRIC_PERCENTILE)
        return fail(error, "%s has no sum over paths, so it can't be drawn", request.metric.name);
    if (job->format == FORMAT_PROFILE)
        return store_write(profile, job->path, error);
    if (is_level(&request.metric)) /* It may have fallen, which only a comparison can show. */
        return compare(job, error);
    struct output output;
    if (!open_output(job, &output, error))
        return false;
    if (job->format == FORMAT_JSON) {
        export_json(output.stream, &request);
    } else if (is_drawn) {
        (job->format == FORMAT_HTML ? export_html : export_svg)(output.stream, &request);
    } else if (!print_interval(job, output.stream, profile, error)) {
        output_abandon(&output);
        return false;
    }
    return output_commit(&output, error);
}

static bool subtract(struct diff_job *job, struct error *error)
{
    const char *const *inputs = job->diff.inputs;
    struct profile *profile = &job->interval;
    for (uint32_t side = 0; side < SIDES; side++) {
        string_list paths = {0};
        bool is_read = store_list(&paths, inputs[side], error) &&
                       (paths.count > 1 || store_read(profile, paths.items[0], NULL, error));
        string_list_free(&paths);
        if (!is_read)
            return false;
        if (profile->processes.count != side + 1)
            return fail(error, "%s: --subtract needs a snapshot of one process", inputs[side]);
    }
    struct error cause;
    if (!profile_keep_interval(profile, &cause))
        return fail(error, "can't subtract %s from %s: %s", inputs[BEFORE], inputs[AFTER],
                    cause.text);
    return filter_apply(&job->filter, profile, error) && write_interval(job, profile, error);
}

int command_diff(int argc, char **argv)
{
    struct diff_job job = {.diff.settings = {.fail_above = -1, .min_impact = 1},
                           .style = {.limit = 15, .width = NO_LIMIT},
                           .format = FORMAT_UNSET};
    text_list inputs = parse_arguments(&job, argc, argv);
    struct error error;
    bool done = check_arguments(&job, &inputs, &error) &&
                (job.subtract ? subtract(&job, &error) : compare(&job, &error)) &&
                (!job.opens || browser_open(job.path, &error));
    int status = done ? STATUS_OK : cli_fail(&error);
    if (done && !diff_passes(&job.diff))
        status = diff_regressed(&job.diff) ? STATUS_REGRESSION : STATUS_ERROR;
    diff_free(&job.diff);
    for (int side = 0; side < SIDES; side++)
        profile_free(&job.sides[side]);
    profile_free(&job.interval);
    filter_free(&job.filter);
    free(inputs.items);
    return status;
}
