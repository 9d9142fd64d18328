/* Reads each row of RUN_OPTION_TABLE from its variable. */
#include "shim/os/options/words.h"
#include "shim/os/text.h"

static const char *const clock_words[] = {"auto", "monotonic", NULL};

#define RUN_OPTION(type, member, reader, name, ...) {.variable = name, __VA_ARGS__},
const struct run_option run_options[RUN_OPTIONS] = {RUN_OPTION_TABLE(RUN_OPTION)};

#define WITH_WORD(name, text, ...) {.word = #text, __VA_ARGS__},
const struct with_word with_words[WITH_WORDS] = {WITH_TABLE(WITH_WORD)};

/* One variable that is being read. A reader rejects its value by adding to `expected`. */
struct variable {
    const struct run_option *option;
    const char *value; /* NULL if it is unset. */
    struct options *options;
    struct builder expected;
};

const char *options_lookup(char *const *environment, const char *name)
{
    return word_lookup(environment, word_of(name));
}

static int keyword_index(const char *text, const char *const *keywords)
{
    for (int i = 0; text && keywords[i]; i++)
        if (word_is(word_of(text), keywords[i]))
            return i;
    return -1;
}

static uint32_t read_keyword(struct variable *variable)
{
    const char *const *keywords = variable->option->keywords;
    int index = keyword_index(variable->value, keywords);
    for (int i = 0; index < 0 && variable->value && keywords[i]; i++) {
        builder_add(&variable->expected, !i ? "" : keywords[i + 1] ? ", " : " or ");
        builder_add(&variable->expected, keywords[i]);
    }
    return (uint32_t)(index < 0 ? keyword_index(variable->option->fallback, keywords) : index);
}

static bool read_switch(struct variable *variable)
{
    static const char *const words[] = {"0", "1", "no", "yes", "false", "true", "off", "on", NULL};
    int index = keyword_index(variable->value, words);
    if (variable->value && index < 0)
        builder_add(&variable->expected, "1 or 0");
    return index % 2 == 1;
}

static uint64_t read_quantity(struct variable *variable, bool (*parse)(struct word, uint64_t *),
                              const char *noun, const char *units)
{
    const struct run_option *option = variable->option;
    uint64_t value = 0, fallback = 0, least = 0, most = 0;
    if (option->fallback)
        parse(word_of(option->fallback), &fallback);
    if (!variable->value)
        return fallback;
    parse(word_of(option->least), &least);
    parse(word_of(option->most), &most);
    if (parse(word_of(variable->value), &value) && value >= least && value <= most)
        return value;
    BUILDER_ADD_ALL(&variable->expected, noun, " from ", option->least, " to ", option->most,
                    units);
    return fallback;
}

static uint64_t read_number(struct variable *variable)
{
    return read_quantity(variable, word_number, "a number", "");
}

static uint64_t read_duration(struct variable *variable)
{
    return read_quantity(variable, word_duration, "a duration", ", in ns, us, ms or s");
}

static uint64_t read_size(struct variable *variable)
{
    return read_quantity(variable, word_size, "a size", ", in K, M or G");
}

static uint64_t read_interval(struct variable *variable)
{
    static const struct run_option every_nth = {
        .fallback = "1", .least = "1", .most = "1000000000"};
    if (variable->options->sample != SAMPLE_ALLOC)
        return read_duration(variable);
    variable->option = &every_nth;
    return read_quantity(variable, word_number, "a number of allocations", "");
}

static const char *read_text(struct variable *variable)
{
    return variable->value ? variable->value : variable->option->fallback;
}

static const char *read_template(struct variable *variable)
{
    if (text_equal(read_text(variable), "-")) {
        builder_add(&variable->expected, "a file name (a profile can't go to standard output)");
        return variable->option->fallback;
    }
    if (template_is_valid(read_text(variable)))
        return read_text(variable);
    builder_add(&variable->expected, "a file name in which each % begins %e, %p, %h, %t, %r, "
                                     "%q{VAR} or %%, or under treeprof run %g or %b");
    return variable->option->fallback;
}

static const char *read_pairs(struct variable *variable)
{
    char start_of_item[257];
    for (const char *list = variable->value;
         options_next(&list, start_of_item, sizeof start_of_item);) {
        struct word rest = word_of(start_of_item), key;
        if (!word_split(&rest, '=', &key) || key.start == key.end) {
            builder_add(&variable->expected, "KEY=VALUE, with a key of 1 to 255 bytes");
            return NULL;
        }
    }
    return variable->value;
}

/* The flag of one item of --with, or 0 if it is rejected. */
static uint32_t read_with_item(struct variable *variable, struct word item)
{
    struct word name;
    bool has_suffix = word_split(&item, ':', &name);
    for (int row = 0; row < WITH_WORDS; row++) {
        if (!word_is(name, with_words[row].word) || (has_suffix && !with_words[row].suffix))
            continue;
        bool rejected =
            row == WITH_ROW_PERF &&
            !perf_events_add(variable->options, has_suffix ? item : word_of("instructions+cycles"));
        if (rejected)
            builder_add(&variable->expected, perf_events_expected);
        return rejected ? 0 : 1U << row;
    }
    for (int row = 0; row < WITH_WORDS; row++)
        BUILDER_ADD_ALL(&variable->expected, row ? ", " : "a list with commas of ",
                        with_words[row].word, with_words[row].suffix);
    return 0;
}

static uint32_t read_with(struct variable *variable)
{
    uint32_t with = 0;
    struct word rest = word_of(variable->value ? variable->value : ""), item;
    while (rest.start < rest.end && !variable->expected.length) {
        word_split(&rest, ',', &item);
        with |= item.start < item.end ? read_with_item(variable, item) : 0;
    }
    if (variable->expected.length)
        with = variable->options->perf_event_count = 0;
    return with & WITH_HEAP ? with | WITH_ALLOC : with;
}

void options_read(struct options *options, char *const *environment, options_complaint *complain,
                  void *context)
{
    options->perf_event_count = 0;
    for (int row = 0; row < RUN_OPTIONS; row++) {
        char expected[320];
        const char *value = options_lookup(environment, run_options[row].variable);
        struct variable variable = {&run_options[row],
                                    value && !word_is(word_of(value), "") ? value : NULL, options,
                                    builder_on(expected, sizeof expected)};
#define READ_MEMBER(type, member, reader, ...) \
    case RUN_OPTION_##member:                  \
        options->member = reader(&variable);   \
        break;
        switch (row) {
            RUN_OPTION_TABLE(READ_MEMBER)
        }
        if (*expected)
            complain(context, run_options[row].variable, value, expected);
    }
    options->itt |= options->itt_functions;
}

bool options_next(const char **list, char *item, size_t size)
{
    const char *at = *list;
    while (at && (*at == OPTION_LIST_SEPARATOR || is_space(*at)))
        at++;
    if (!at || !*at || size == 0)
        return false;
    size_t length = 0;
    for (; *at && *at != OPTION_LIST_SEPARATOR; at++) {
        if (*at == '\\' && (at[1] == OPTION_LIST_SEPARATOR || at[1] == '\\'))
            at++;
        if (length + 1 < size)
            item[length++] = *at;
    }
    while (length > 0 && is_space(item[length - 1]))
        length--;
    item[length] = '\0';
    *list = at;
    return true;
}

int32_t options_rank(char *const *environment)
{
    /* Slurm's comes last: under mpirun in a batch job, every rank inherits the script's. */
    static const char variables[][24] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMIX_RANK",
                                         "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "FLUX_TASK_RANK",
                                         "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = options_lookup(environment, variables[i]);
        uint64_t rank;
        if (value && word_number(word_of(value), &rank) && rank <= INT32_MAX)
            return (int32_t)rank;
    }
    return -1;
}
