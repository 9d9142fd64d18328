/* Each option of `run` sets a variable, which the shim's own parser then checks. */
#include "cli/options.h"
#include "cli/messages.h"
#include "cli/run/run.h"

#include <stdlib.h>
#include <unistd.h>

static const struct setting {
    const char *variable;
    struct cli_option option;
} settings[] = {
    {"TREEPROF_OUTPUT",
     {"output", 'o', OPTION_TEXT, NULL, "TEMPLATE",
      "The profile's name (%e.%p.treeprof); missing folders are created"}},
    {"TREEPROF_MODE",
     {"mode", 0, OPTION_TEXT, NULL, "exact|count|adaptive",
      "Count and time every call (the default); only count; or stop hooking hot tiny functions"}},
    {"TREEPROF_SAMPLE",
     {"sample", 0, OPTION_TEXT, NULL, "cpu|wall|alloc|custom",
      "Sample stacks, which needs no recompiling"}},
    {"TREEPROF_INTERVAL",
     {"interval", 0, OPTION_TEXT, NULL, "DURATION",
      "Time between samples (1ms); for alloc, a number: every Nth allocation (1)"}},
    {"TREEPROF_WITH",
     {"with", 0, OPTION_LIST, NULL, "LIST",
      "Extra metrics, with commas: sched, faults, locks, alloc, latency, perf[:EVENT+...]"}},
    {"TREEPROF_TIMELINE",
     {"timeline", 0, OPTION_FLAG, NULL, NULL, "Also keep single calls in time order"}},
    {"TREEPROF_MAX_EVENTS",
     {"max-events", 0, OPTION_TEXT, NULL, "N", "Timeline events kept per process (1000000)"}},
    {"TREEPROF_MIN_DURATION",
     {"min-duration", 0, OPTION_TEXT, NULL, "DURATION", "Shortest call kept in the timeline (0)"}},
    {"TREEPROF_TRACE",
     {"trace", 0, OPTION_LIST, NULL, "NAME",
      "Each call of this function or span is one trace; may be repeated"}},
    {"TREEPROF_SLOWEST", {"slowest", 0, OPTION_TEXT, NULL, "N", "Keep only the N slowest traces"}},
    {"TREEPROF_ITT", {"itt", 0, OPTION_FLAG, NULL, NULL, "Forward spans to Intel VTune"}},
    {"TREEPROF_ITT_FUNCTIONS",
     {"itt-functions", 0, OPTION_FLAG, NULL, NULL, "Forward instrumented functions too"}},
    {"TREEPROF_PAUSED",
     {"paused", 0, OPTION_FLAG, NULL, NULL,
      "Record nothing until treeprof_start() or treeprof ctl PID start"}},
    {"TREEPROF_META",
     {"meta", 0, OPTION_LIST, NULL, "KEY=VALUE", "Store this with the profile; may be repeated"}},
    {"TREEPROF_MAX_DEPTH",
     {"max-depth", 0, OPTION_TEXT, NULL, "N", "Deepest call path kept (1024)"}},
    {"TREEPROF_MAX_MEMORY",
     {"max-memory", 0, OPTION_TEXT, NULL, "SIZE", "Size of the tree per process (1G)"}},
    {"TREEPROF_QUIET", {"quiet", 'q', OPTION_FLAG, NULL, NULL, "Print only warnings"}},
};

#define SETTING_COUNT COUNT_OF(settings)

/* What the user gave for one setting. Its option fills the member that suits its type. */
struct given {
    bool flag;
    const char *text;
    text_list list;
};

struct check {
    const struct given *given;
    struct error *error;
    bool failed;
};

static bool is_given(const struct given *given)
{
    return given->flag || given->text || given->list.count > 0;
}

/* The inverse of options_next. */
static char *join(const text_list *list, char separator)
{
    ARRAY(char) joined = {0};
    for (uint32_t i = 0; i < list->count; i++) {
        for (const char *at = list->items[i]; *at; at++) {
            if (*at == OPTION_LIST_SEPARATOR || *at == '\\')
                *ARRAY_ADD(joined) = '\\';
            *ARRAY_ADD(joined) = *at;
        }
        *ARRAY_ADD(joined) = (char)(i + 1 < list->count ? separator : '\0');
    }
    return joined.items;
}

static bool is_blank(const char *text)
{
    return text && cli_is_keyword(text, "");
}

static bool apply(const struct setting *setting, const struct given *given, struct error *error)
{
    bool blank = is_blank(given->text);
    for (uint32_t i = 0; i < given->list.count; i++)
        blank |= is_blank(given->list.items[i]);
    if (blank)
        return fail(error, "--%s needs a value: %s", setting->option.name,
                    setting->option.argument);
    char separator = strcmp(setting->option.name, "with") == 0 ? ',' : OPTION_LIST_SEPARATOR;
    if (is_given(given))
        run_set_variable(setting->variable, given->list.count
                                                ? join(&given->list, separator)
                                                : copy_text(given->flag ? "1" : given->text));
    return true;
}

static void complain(void *context, const char *variable, const char *value, const char *expected)
{
    struct check *check = context;
    if (check->failed)
        return;
    check->failed = true;
    fail(check->error, "%s takes %s, not '%s'", variable, expected, value);
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (strcmp(settings[i].variable, variable) == 0 && is_given(&check->given[i]))
            fail(check->error, "--%s takes %s, not '%s'", settings[i].option.name, expected, value);
    }
}

static bool was_given(const struct given *given, const char *name)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (strcmp(settings[i].option.name, name) == 0)
            return is_given(&given[i]);
    }
    return false;
}

/* An option that would do nothing is a mistake, which is cheaper to learn of before the run. */
static bool check_together(const struct options *options, const struct given *given,
                           struct error *error)
{
    if (was_given(given, "slowest") && !options->trace)
        return fail(error, "--slowest needs --trace NAME");
    if (was_given(given, "interval") && options->sample == OPTION_SAMPLE_NONE &&
        options->mode != OPTION_MODE_ADAPTIVE)
        return fail(error, "--interval needs --sample or --mode adaptive");
    return true;
}

static bool expand_output(struct error *error)
{
    const char *template = getenv("TREEPROF_OUTPUT");
    char *expanded = template ? run_expand_git(template, error) : NULL;
    if (expanded)
        run_set_variable("TREEPROF_OUTPUT", expanded);
    return expanded || !template;
}

static bool read_options(struct options *options, const struct given *given, struct error *error)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (!apply(&settings[i], &given[i], error))
            return false;
    }
    if (!expand_output(error))
        return false;
    struct check check = {given, error, false};
    options_read(options, environ, complain, &check);
    return !check.failed && check_together(options, given, error);
}

static text_list parse_words(int argc, char **argv, struct given *given)
{
    struct cli_option table[SETTING_COUNT + 1] = {0};
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        table[i] = settings[i].option;
        if (table[i].type == OPTION_FLAG)
            table[i].target = &given[i].flag;
        else
            table[i].target =
                table[i].type == OPTION_LIST ? (void *)&given[i].list : (void *)&given[i].text;
    }
    const struct cli_command command = {
        .name = "run",
        .usage = "[OPTIONS] [--] PROGRAM [ARGUMENTS]",
        .summary = "Runs a program and records a profile of each of its processes. Build it with "
                   "$(treeprof flags), or use --sample on any dynamically linked program.",
        .examples = "treeprof run -- ./app input.txt\n"
                    "treeprof run --mode adaptive --with locks,alloc -- ./server\n"
                    "treeprof run --sample cpu -- gzip big.tar\n"
                    "treeprof run -o profiles/%b/%g.%p.treeprof -- ./benchmark",
        .options = table,
        .notes = "In a template: %e program, %p pid, %h host, %t start time, %r MPI or Slurm rank, "
                 "%q{VAR} a variable, %g git commit, %b git branch, %% a percent sign. Durations "
                 "take ns, us, ms or s; sizes take K, M or G. Each option has a variable, such as "
                 "TREEPROF_MAX_DEPTH, which also works with LD_PRELOAD=libtreeprof.so. The exit "
                 "status is the program's; 128 + N after signal N; 127 or 126 if it can't be "
                 "started; 125 for a fault of treeprof's.",
        .stop_at_operand = true,
        .error_status = STATUS_RUN_FAILED,
    };
    return cli_parse(&command, argc, argv);
}

char **run_parse(int argc, char **argv, struct options *options)
{
    struct given given[SETTING_COUNT] = {0};
    text_list command = parse_words(argc, argv, given);
    struct error error;
    bool usable =
        read_options(options, given, &error) &&
        (command.count > 0 || fail(&error, "no program to run; try: treeprof run -- ./app"));
    for (size_t i = 0; i < SETTING_COUNT; i++)
        free((void *)given[i].list.items);
    if (usable)
        return (char **)command.items;
    free((void *)command.items);
    cli_fail(&error);
    exit(STATUS_RUN_FAILED);
}
