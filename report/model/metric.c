#include "report/model/metric.h"

#include "format/latency.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define COUNTER_PREFIX "counter:"

const struct plain_metric plain_metrics[METRIC_RECORDED] = {
    [METRIC_WALL] = {"wall", "Elapsed time; the default", UNIT_NANOSECONDS},
    [METRIC_CPU] = {"cpu", "Time on the CPU", UNIT_NANOSECONDS},
    [METRIC_WAIT] = {"wait", "Time off the CPU", UNIT_NANOSECONDS},
    [METRIC_CALLS] = {"calls", "The number of calls", UNIT_COUNT},
    [METRIC_SAMPLES] = {"samples", "The number of samples", UNIT_COUNT},
};

/* What a pass over the profile found. */
struct survey {
    const struct profile *profile;
    metric_list keyed;
    uint8_t *seen; /* For each text, a bit for each kind that it is the key of. */
    bool calls, samples, latency;
};

bool process_records_metric(const struct process *process, text_id key)
{
    ARRAY_EACH(recorded, process->metrics)
        if (*recorded == key)
            return true;
    return false;
}

bool profile_has_times(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process_has_times(process))
            return true;
    return false;
}

bool profile_has_waits(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process_has_times(process) && process->sample != SAMPLE_CPU)
            return true;
    return false;
}

const struct metric_info *metric_info(const char *name)
{
    for (enum metric_id id = 0; id < METRIC_IDS; id++)
        if (strcmp(name, metric_table[id].name) == 0)
            return &metric_table[id];
    return &metric_table[METRIC_NONE];
}

static void note_key(struct survey *survey, enum metric_kind kind, text_id key)
{
    if (survey->seen[key] & 1U << kind)
        return;
    survey->seen[key] |= 1U << kind;
    struct metric metric = {.kind = kind, .name = profile_text(survey->profile, key), .key = key};
    const struct metric_info *info = metric_info(kind == METRIC_RECORDED ? metric.name : "");
    metric.unit = info->unit;
    if (!info->percentile)
        *ARRAY_ADD(survey->keyed) = metric;
}

static void survey_thread(struct survey *survey, const struct thread *thread)
{
    for (uint32_t i = 0; !survey->calls && i < thread->nodes.count; i++)
        survey->calls = thread->nodes.items[i].calls > 0;
    ARRAY_EACH(amount, thread->amounts) {
        if (amount->kind == AMOUNT_LATENCY)
            survey->latency = true;
        else if (amount->kind < AMOUNT_FILE)
            note_key(survey, amount->kind == AMOUNT_METRIC ? METRIC_RECORDED : METRIC_COUNTER,
                     amount->key);
    }
}

static struct survey survey_profile(const struct profile *profile)
{
    struct survey survey = {profile, .seen = allocate((size_t)profile->texts.count + 1, 1)};
    ARRAY_EACH(process, profile->processes) {
        survey.calls |= process->sample == SAMPLE_NONE;
        survey.samples |= process->sample != SAMPLE_NONE || process->mode == MODE_ADAPTIVE;
        ARRAY_EACH(key, process->metrics)
            note_key(&survey, METRIC_RECORDED, *key);
        ARRAY_EACH(thread, process->threads)
            survey_thread(&survey, thread);
    }
    free(survey.seen);
    survey.seen = NULL;
    return survey;
}

static void add_plain(metric_list *list, enum metric_kind kind)
{
    *ARRAY_ADD(*list) = (struct metric){
        .kind = kind, .unit = plain_metrics[kind].unit, .name = plain_metrics[kind].name};
}

static void add_keyed(metric_list *list, const struct survey *survey, enum metric_kind kind)
{
    ARRAY_EACH(metric, survey->keyed)
        if (metric->kind == kind)
            *ARRAY_ADD(*list) = *metric;
}

metric_list metrics_available(const struct profile *profile)
{
    struct survey survey = survey_profile(profile);
    metric_list list = {0};
    bool times = profile_has_times(profile);
    if (times) {
        add_plain(&list, METRIC_WALL);
        add_plain(&list, METRIC_CPU);
    }
    if (profile_has_waits(profile))
        add_plain(&list, METRIC_WAIT);
    if (survey.samples && !times)
        add_plain(&list, METRIC_SAMPLES);
    if (survey.calls || !list.count)
        add_plain(&list, METRIC_CALLS);
    if (survey.samples && times)
        add_plain(&list, METRIC_SAMPLES);
    add_keyed(&list, &survey, METRIC_RECORDED);
    for (const struct metric_info *info = metric_table; info < metric_table + METRIC_IDS; info++)
        if (survey.latency && info->percentile)
            *ARRAY_ADD(list) = (struct metric){METRIC_PERCENTILE, info->unit, info->name, NO_TEXT,
                                               info->percentile};
    add_keyed(&list, &survey, METRIC_COUNTER);
    free(survey.keyed.items);
    return list;
}

static bool is_exactly(const struct metric *metric, const char *name)
{
    if (metric->kind == METRIC_COUNTER &&
        strncmp(name, COUNTER_PREFIX, strlen(COUNTER_PREFIX)) == 0 &&
        strcmp(metric->name, name + strlen(COUNTER_PREFIX)) == 0)
        return true;
    return strcmp(metric->name, name) == 0;
}

/* Whatever the letter case and surrounding spaces, and with or without `_ns`. */
static bool is_loosely(const struct metric *metric, const char *name)
{
    name += strspn(name, " \t");
    size_t length = strlen(name);
    while (length && strchr(" \t", name[length - 1]))
        length--;
    return strncasecmp(metric->name, name, length) == 0 &&
           (!metric->name[length] || strcmp(metric->name + length, "_ns") == 0);
}

static const struct metric *search(const metric_list *list, const char *name)
{
    ARRAY_EACH(metric, *list)
        if (!name || is_exactly(metric, name))
            return metric;
    ARRAY_EACH(metric, *list)
        if (is_loosely(metric, name))
            return metric;
    return NULL;
}

static void explain_missing(const metric_list *list, const char *name, struct error *error)
{
    char names[1024] = "";
    size_t used = 0;
    for (uint32_t i = 0; i < list->count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "",
                                 list->items[i].name);
    fail(error, "no metric '%s' in this profile; it has %s", name, names);
}

bool metric_find(const struct profile *profile, const char *name, struct metric *metric,
                 struct error *error)
{
    metric_list list = metrics_available(profile);
    const struct metric *found = search(&list, name);
    if (found)
        *metric = *found;
    else
        explain_missing(&list, name, error);
    free(list.items);
    return found != NULL;
}

/* A bucket's midpoint may lie beyond the shortest or longest call, which are exact. */
static uint64_t within_extremes(const struct node *node, uint64_t ns)
{
    if (node->min_ns > node->max_ns)
        return ns;
    if (ns < node->min_ns)
        return node->min_ns;
    return ns > node->max_ns ? node->max_ns : ns;
}

uint64_t node_percentile(const struct thread *thread, uint32_t node, unsigned percent)
{
    const struct node *owner = &thread->nodes.items[node];
    if (!owner->amounts)
        return NO_TIME;
    uint64_t buckets[LATENCY_BUCKETS] = {0};
    __uint128_t calls = 0;
    for (uint32_t link = owner->amounts; link; link = thread->amounts.items[link - 1].next) {
        const struct amount *amount = &thread->amounts.items[link - 1];
        if (amount->kind == AMOUNT_LATENCY && amount->key < LATENCY_BUCKETS) {
            buckets[amount->key] += amount->value;
            calls += amount->value;
        }
    }
    __uint128_t seen = 0;
    for (uint32_t bucket = 0; calls && bucket < LATENCY_BUCKETS; bucket++) {
        seen += buckets[bucket];
        if (seen && seen * 100 >= calls * percent)
            return within_extremes(owner, latency_midpoint(bucket));
    }
    return NO_TIME;
}

uint64_t metric_self(const struct metric *metric, const struct thread *thread, uint32_t node)
{
    const struct node *owner = &thread->nodes.items[node];
    switch (metric->kind) {
    case METRIC_WALL:
        return owner->self_wall_ns;
    case METRIC_CPU:
        return owner->self_wall_ns - owner->self_wait_ns;
    case METRIC_WAIT:
        return owner->self_wait_ns;
    case METRIC_CALLS:
        return owner->calls;
    case METRIC_SAMPLES:
        return owner->samples;
    case METRIC_RECORDED:
        return thread_amount(thread, node, AMOUNT_METRIC, metric->key);
    case METRIC_COUNTER:
        return thread_amount(thread, node, AMOUNT_COUNTER, metric->key);
    case METRIC_PERCENTILE:
        break;
    }
    uint64_t ns = node_percentile(thread, node, metric->percent);
    return ns == NO_TIME ? 0 : ns;
}

uint64_t *metric_totals(const struct metric *metric, const struct thread *thread)
{
    uint64_t *totals = allocate(thread->nodes.count, sizeof *totals);
    for (uint32_t i = thread->nodes.count; i-- > 0;) {
        totals[i] = add_saturating(totals[i], metric_self(metric, thread, i));
        uint32_t parent = thread->nodes.items[i].parent;
        if (parent != NO_NODE && metric->kind != METRIC_PERCENTILE)
            totals[parent] = add_saturating(totals[parent], totals[i]);
    }
    return totals;
}

uint64_t metric_sum(const struct metric *metric, const struct thread *thread)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < thread->nodes.count; i++)
        sum = add_saturating(sum, metric_self(metric, thread, i));
    return sum;
}
