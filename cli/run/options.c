/* Each option of `run` sets a variable, which the shim's own parser then checks. */
#include "cli/options.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/run/run.h"
#include "report/model/filter.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the user gave for one option. The parser fills the member that suits its type. */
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

static bool apply(const struct run_option *option, const struct given *given, struct error *error)
{
    bool blank = is_blank(given->text);
    ARRAY_EACH(item, given->list)
        blank |= is_blank(*item);
    if (blank)
        return fail(error, "--%s needs a value", option->flag);
    if (is_given(given))
        run_set_variable(option->variable, given->list.count
                                               ? join(&given->list, option->separator)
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
    for (size_t i = 0; i < RUN_OPTIONS; i++)
        if (variable == run_options[i].variable && is_given(&check->given[i]))
            fail(check->error, "--%s takes %s, not '%s'", run_options[i].flag, expected, value);
}

/* A C++ name may be given as a report shows it, although it is no valid pattern. */
static bool check_patterns(const char *list, struct error *error)
{
    size_t size = list ? strlen(list) + 1 : 1;
    char *pattern = allocate(size, 1);
    bool is_valid = true;
    while (list && is_valid && options_next(&list, pattern, size))
        is_valid = strstr(pattern, "::") || strstr(pattern, "operator") ||
                   symbols_match(&(struct profile){0}, FILTER_NAME, pattern, NULL, error);
    free(pattern);
    return is_valid;
}

/* An option that would do nothing is a mistake, which is cheaper to learn of before the run. */
static bool check_together(const struct options *options, const struct given *given,
                           struct error *error)
{
    if (is_given(&given[RUN_OPTION_slowest]) && !options->trace)
        return fail(error, "--slowest needs --trace NAME");
    if (is_given(&given[RUN_OPTION_interval]) && options->sample == SAMPLE_NONE &&
        options->mode != MODE_ADAPTIVE)
        return fail(error, "--interval needs --sample or --mode adaptive");
    if (is_given(&given[RUN_OPTION_keep]) && options->mode != MODE_ADAPTIVE)
        return fail(error, "--keep needs --mode adaptive");
    return check_patterns(options->keep, error);
}

static bool has_pid_field(const char *template)
{
    for (const char *at = template; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'p')
            return true;
    return false;
}

static bool check_repeats(uint32_t repeats, const struct options *options, struct error *error)
{
    if (repeats == 0)
        return fail(error, "--repeat takes 1 or more");
    if (repeats > 1 && *path_base(options->output) && !has_pid_field(options->output))
        return fail(error,
                    "with --repeat, each run would replace %s: put %%p in the name, or give a "
                    "folder with / at its end",
                    options->output);
    return true;
}

static bool expand_output(struct error *error)
{
    const char *template = getenv("TREEPROF_OUTPUT");
    char *expanded = template ? run_expand_git(template, error) : NULL;
    bool is_valid = expanded || !template;
    /* For the shim, only a slash at the end makes it a folder. */
    struct stat status;
    bool lacks_slash = expanded && *path_base(expanded) && !strchr(expanded, '%') &&
                       stat(expanded, &status) == 0 && S_ISDIR(status.st_mode);
    if (expanded)
        run_set_variable("TREEPROF_OUTPUT", format_text("%s%s", expanded, lacks_slash ? "/" : ""));
    free(expanded);
    return is_valid;
}

static bool read_options(struct options *options, const struct given *given, struct error *error)
{
    for (size_t i = 0; i < RUN_OPTIONS; i++) {
        if (!apply(&run_options[i], &given[i], error))
            return false;
    }
    if (!expand_output(error))
        return false;
    struct check check = {given, error, false};
    options_read(options, environ, complain, &check);
    return !check.failed && check_together(options, given, error);
}

static const char *argument_of(const struct run_option *option)
{
    const char *text = option->argument;
    for (const char *const *word = option->keywords; word && *word; word++)
        text = text ? help_text("%s|%s", text, *word) : *word;
    return text;
}

static const char *help_of(const struct run_option *option)
{
    const char *text = option->help;
    for (int row = 0; option == &run_options[RUN_OPTION_with] && row < WITH_WORDS; row++) {
        const struct with_word *with = &with_words[row];
        text = help_add_value(text, help_text("%s%s", with->word, with->suffix ? with->suffix : ""),
                              with->help);
    }
    return option->fallback ? help_text("%s (default: %s)", text, option->fallback) : text;
}

static struct cli_option flag_of(const struct run_option *option, struct given *given)
{
    struct cli_option flag = {option->flag, option->letter,      OPTION_TEXT,
                              &given->text, argument_of(option), help_of(option)};
    if (option->separator || !flag.argument) {
        flag.type = flag.argument ? OPTION_LIST : OPTION_FLAG;
        flag.target = flag.argument ? (void *)&given->list : &given->flag;
    }
    return flag;
}

static text_list parse_words(int argc, char **argv, struct given *given, uint32_t *repeats)
{
    struct cli_option table[RUN_OPTIONS + 2] = {0}, *next = table;
    const char *variables = "";
    for (size_t i = 0; i < RUN_OPTIONS; i++) {
        const struct run_option *option = &run_options[i];
        if (option->flag)
            *next++ = flag_of(option, &given[i]);
        else
            variables = help_text("%s\n\n%s=%s has no option. %s.", variables, option->variable,
                                  argument_of(option), help_of(option));
    }
    /* It has no variable, which a `run` inside this one would inherit. */
    *next = (struct cli_option){
        "repeat", 0,   OPTION_COUNT,
        repeats,  "N", "Record N runs, one after another, for diff (default: 1)"};
    const struct cli_command command = {
        .name = "run",
        .usage = "[OPTIONS] [--] PROGRAM [ARGUMENTS]",
        .summary = "Runs a program and records a profile of each of its processes. Build it with "
                   "$(treeprof flags --lean), or use --sample on any dynamically linked program.",
        .examples = "treeprof run -- ./app input.txt\n"
                    "treeprof run --mode adaptive --with locks,alloc -- ./server\n"
                    "treeprof run --sample cpu -- gzip big.tar\n"
                    "treeprof run --repeat 5 -o after/ -- ctest\n"
                    "treeprof run -o profiles/%b/%g.%p.treeprof -- ./benchmark",
        .options = table,
        .notes = help_text(
            "%s%s",
            "In a template: %e program, %p pid, %h host, %t start time, %r MPI or Slurm rank, "
            "%q{VAR} a variable, %g git commit, %b git branch, %% a percent sign. Durations "
            "take ns, us, ms or s; sizes take K, M or G. Each option but --repeat has a variable, "
            "such as "
            "TREEPROF_MAX_DEPTH, which also works with LD_PRELOAD=libtreeprof.so. The exit "
            "status is the program's; 128 + N after signal N; 127 or 126 if it can't be "
            "started; 125 for a fault of treeprof's.",
            variables),
        .stop_at_operand = true,
        .error_status = STATUS_RUN_FAILED,
    };
    return cli_parse(&command, argc, argv);
}

char **run_parse(int argc, char **argv, struct options *options, uint32_t *repeats)
{
    struct given given[RUN_OPTIONS] = {0};
    *repeats = 1;
    text_list command = parse_words(argc, argv, given, repeats);
    struct error error;
    bool usable =
        read_options(options, given, &error) && check_repeats(*repeats, options, &error) &&
        (command.count > 0 || fail(&error, "no program to run; try: treeprof run -- ./app"));
    for (size_t i = 0; i < RUN_OPTIONS; i++)
        free((void *)given[i].list.items);
    if (usable)
        return (char **)command.items;
    free((void *)command.items);
    cli_fail(&error);
    exit(STATUS_RUN_FAILED);
}
