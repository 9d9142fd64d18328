/* libFuzzer: the input's lines are an environment, read as the shim reads it. */
#include "internal/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define MOST_VARIABLES 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void complain(void *context, const char *variable, const char *value, const char *expected)
{
    assert(options_lookup(context, variable) == value && *value && *expected);
}

static void check_list(const char *list, size_t size)
{
    char *item = malloc(size);
    for (const char *before = list; options_next(&list, item, size); before = list)
        assert(list > before && strlen(item) < size);
    free(item);
}

/* A buffer that is just large enough gives the same name, and a smaller one gives none. */
static void check_template(const char *template, char *const *environment, uint64_t time)
{
    struct template_facts facts = {environment[0], 4242, "host", time, environment};
    char roomy[4096];
    if (!template_expand(roomy, sizeof roomy, template, &facts))
        return;
    size_t length = strlen(roomy);
    char *exact = malloc(length + 1);
    assert(template_is_valid(template));
    assert(template_expand(exact, length + 1, template, &facts) && strcmp(exact, roomy) == 0);
    assert(!template_expand(exact, length, template, &facts));
    free(exact);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    char *environment[MOST_VARIABLES + 1] = {0};
    size_t count = 0;
    for (char *rest = text; rest && count < MOST_VARIABLES;)
        environment[count++] = strdup(strsep(&rest, "\n"));

    struct options options;
    options_read(&options, environment, complain, environment);
    assert(options.mode < MODES && options.sample < SAMPLE_KINDS);
    assert(options.interval && options.max_depth && options.max_memory >= 256 << 10);
    assert(options.perf_event_count <= OPTION_MAX_PERF_EVENTS);
    assert(!options.perf_event_count == !(options.with & WITH_PERF));
    assert(template_is_valid(options.output) && options_rank(environment) >= -1);
    check_list(options.meta, 4);
    check_list(options.trace, size + 1);
    check_template(options.output, environment, size * 0x9e3779b97f4a7c15);
    check_template(environment[0], environment, size);

    while (count > 0)
        free(environment[--count]);
    free(text);
    return 0;
}
