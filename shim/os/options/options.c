#include "shim/os/options/words.h"

struct reading {
    char *const *environment;
    options_complaint *complain;
    void *context;
    const char *variable, *value; /* The one being read. */
};

struct range {
    bool (*parse)(struct word word, uint64_t *result);
    uint64_t fallback, least, most;
    const char *expected;
};

const char *options_lookup(char *const *environment, const char *name)
{
    return word_lookup(environment, word_of(name));
}

static bool is_set(struct reading *reading, const char *variable)
{
    reading->variable = variable;
    reading->value = options_lookup(reading->environment, variable);
    struct word word = word_of(reading->value ? reading->value : "");
    return word.start < word.end;
}

static void reject(const struct reading *reading, const char *expected)
{
    if (reading->complain)
        reading->complain(reading->context, reading->variable, reading->value, expected);
}

/* The position of the word among keywords that spaces separate, or -1. */
static int keyword_position(struct word word, const char *keywords)
{
    for (int position = 0; *keywords; position++) {
        const char *at = word.start;
        while (at < word.end && *keywords != ' ' && lower_case(*at) == *keywords) {
            at++;
            keywords++;
        }
        if (at == word.end && (*keywords == ' ' || !*keywords))
            return position;
        while (*keywords && *keywords++ != ' ')
            continue;
    }
    return -1;
}

/* The first keyword is the default. */
static uint32_t read_keyword(struct reading *reading, const char *variable, const char *keywords,
                             const char *expected)
{
    if (!is_set(reading, variable))
        return 0;
    int position = keyword_position(word_of(reading->value), keywords);
    if (position < 0)
        reject(reading, expected);
    return position < 0 ? 0 : (uint32_t)position;
}

static bool read_switch(struct reading *reading, const char *variable)
{
    return read_keyword(reading, variable, "0 1 no yes false true off on", "1 or 0") % 2;
}

static uint64_t read_quantity(struct reading *reading, const char *variable, struct range range)
{
    uint64_t value;
    if (!is_set(reading, variable))
        return range.fallback;
    if (range.parse(word_of(reading->value), &value) && value >= range.least && value <= range.most)
        return value;
    reject(reading, range.expected);
    return range.fallback;
}

static bool add_perf_event(struct options *options, struct word name)
{
    for (uint32_t i = 0; i < options->perf_event_count; i++) {
        if (word_is(name, options->perf_events[i].name))
            return true;
    }
    return options->perf_event_count < OPTION_MAX_PERF_EVENTS &&
           word_perf_event(name, &options->perf_events[options->perf_event_count++]);
}

static bool add_perf_events(struct options *options, struct word names)
{
    for (bool more = true; more;) {
        struct word name;
        more = word_split(&names, '+', &name);
        if (!add_perf_event(options, name))
            return false;
    }
    return true;
}

static const char expected_metrics[] =
    "a list with commas of sched, faults, locks, alloc, latency and perf[:EVENT+...]";
static const char expected_events[] =
    "perf: and up to 8 events joined by +, such as cycles, instructions, cache-references, "
    "cache-misses, branches, branch-misses, L1-dcache-load-misses, LLC-load-misses, task-clock, "
    "cpu-clock, page-faults, context-switches, cpu-migrations, or rHEX";

/* NULL, or what was expected. */
static const char *add_metric(struct options *options, struct word item)
{
    struct word name;
    bool has_events = word_split(&item, ':', &name);
    int position = keyword_position(name, "sched faults locks alloc latency perf");
    if (position < 0)
        return expected_metrics;
    uint32_t metric = 1U << position;
    options->with |= metric;
    if (metric != WITH_PERF)
        return has_events ? expected_metrics : NULL;
    if (!has_events)
        item = word_of("instructions+cycles");
    return add_perf_events(options, item) ? NULL : expected_events;
}

static void read_metrics(struct reading *reading, struct options *options)
{
    options->with = options->perf_event_count = 0;
    if (!is_set(reading, "TREEPROF_WITH"))
        return;
    for (struct word rest = word_of(reading->value); rest.start < rest.end;) {
        struct word item;
        word_split(&rest, ',', &item);
        const char *expected = item.start < item.end ? add_metric(options, item) : NULL;
        if (expected) {
            options->with = options->perf_event_count = 0;
            reject(reading, expected);
            return;
        }
    }
}

static const char *read_output(struct reading *reading)
{
    if (!is_set(reading, "TREEPROF_OUTPUT"))
        return OPTION_DEFAULT_OUTPUT;
    if (template_is_valid(reading->value))
        return reading->value;
    reject(reading, "a file name in which each % begins %e, %p, %h, %t, %r, %q{VAR} or %%, "
                    "or under treeprof run %g or %b");
    return OPTION_DEFAULT_OUTPUT;
}

static bool has_key(const char *item)
{
    struct word rest = word_of(item);
    struct word key;
    return word_split(&rest, '=', &key) && key.start < key.end;
}

static const char *read_metadata(struct reading *reading)
{
    if (!is_set(reading, "TREEPROF_META"))
        return NULL;
    char start_of_item[257];
    for (const char *list = reading->value;
         options_next(&list, start_of_item, sizeof start_of_item);) {
        if (!has_key(start_of_item)) {
            reject(reading, "KEY=VALUE, with a key of 1 to 255 bytes");
            return NULL;
        }
    }
    return reading->value;
}

static void read_limits(struct reading *reading, struct options *options)
{
    static const uint64_t hour = 3600000000000;
    static const struct range allocations = {word_number, 1, 1, 1000000000,
                                             "a number of allocations from 1 to 1000000000"};
    static const struct range interval = {word_duration, 1000000, 10000, hour,
                                          "a duration from 10us to 3600s, in ns, us, ms or s"};
    static const struct range events = {word_number, 1000000, 1, 1000000000,
                                        "a number from 1 to 1000000000"};
    static const struct range duration = {word_duration, 0, 0, 24 * hour,
                                          "a duration up to 86400s, in ns, us, ms or s"};
    static const struct range slowest = {word_number, 0, 1, 1000000, "a number from 1 to 1000000"};
    static const struct range depth = {word_number, 1024, 1, 1000000, "a number from 1 to 1000000"};
    static const struct range memory = {word_size, 1 << 30, 256 << 10, 32ULL << 30,
                                        "a size from 256K to 32G, in K, M or G"};

    options->interval =
        read_quantity(reading, "TREEPROF_INTERVAL",
                      options->sample == OPTION_SAMPLE_ALLOC ? allocations : interval);
    options->max_events = read_quantity(reading, "TREEPROF_MAX_EVENTS", events);
    options->min_duration_ns = read_quantity(reading, "TREEPROF_MIN_DURATION", duration);
    options->slowest = read_quantity(reading, "TREEPROF_SLOWEST", slowest);
    options->max_depth = read_quantity(reading, "TREEPROF_MAX_DEPTH", depth);
    options->max_memory = read_quantity(reading, "TREEPROF_MAX_MEMORY", memory);
}

void options_read(struct options *options, char *const *environment, options_complaint *complain,
                  void *context)
{
    struct reading reading = {environment, complain, context, NULL, NULL};
    options->output = read_output(&reading);
    options->meta = read_metadata(&reading);
    options->trace = is_set(&reading, "TREEPROF_TRACE") ? reading.value : NULL;
    options->mode =
        read_keyword(&reading, "TREEPROF_MODE", "exact count adaptive", "exact, count or adaptive");
    options->sample = read_keyword(&reading, "TREEPROF_SAMPLE", "none cpu wall alloc custom",
                                   "cpu, wall, alloc, custom or none");
    options->timeline = read_switch(&reading, "TREEPROF_TIMELINE");
    options->itt_functions = read_switch(&reading, "TREEPROF_ITT_FUNCTIONS");
    options->itt = read_switch(&reading, "TREEPROF_ITT") || options->itt_functions;
    options->paused = read_switch(&reading, "TREEPROF_PAUSED");
    options->quiet = read_switch(&reading, "TREEPROF_QUIET");
    read_metrics(&reading, options);
    read_limits(&reading, options);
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
    static const char variables[][24] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                         "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = options_lookup(environment, variables[i]);
        uint64_t rank;
        if (value && word_number(word_of(value), &rank) && rank <= INT32_MAX)
            return (int32_t)rank;
    }
    return -1;
}
