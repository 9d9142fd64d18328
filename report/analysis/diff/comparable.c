#include "report/analysis/diff/comparable.h"

#include "report/model/caveats.h"

static bool has_metric(const struct process *process, const struct metric *metric)
{
    if (metric->kind == METRIC_RECORDED)
        return process_records_metric(process, metric->key);
    return metric->kind > METRIC_WAIT || process_has_times(process);
}

static bool find_metric(const struct profile *profile, const char *input, const char *name,
                        struct metric *metric, struct error *error)
{
    struct error cause;
    if (profile->processes.count == 0)
        return fail(error, "%s: holds no process", input);
    if (!metric_find(profile, name, metric, &cause))
        return fail(error, "%s: %s", input, cause.text);
    if (metric->kind == METRIC_PERCENTILE)
        return fail(error, "%s has no sum over paths, so it can't be compared; try --metric wall",
                    metric->name);
    ARRAY_EACH(process, profile->processes) {
        if (!has_metric(process, metric))
            return fail(error, "%s: process %u did not record %s, so its runs can't be compared",
                        input, process->pid, metric->name);
    }
    return true;
}

static bool check_recording(struct diff *diff, const struct profile sides[SIDES],
                            struct error *error)
{
    const struct process *first = sides[BEFORE].processes.items;
    bool modes_differ = false;
    for (int side = 0; side < SIDES; side++) {
        ARRAY_EACH(process, sides[side].processes) {
            if (process->sample != first->sample)
                return fail(error, "can't compare %s with %s: they differ in --sample",
                            diff->inputs[BEFORE], diff->inputs[AFTER]);
            modes_differ |= (process->mode == MODE_ADAPTIVE) != (first->mode == MODE_ADAPTIVE);
        }
    }
    if (modes_differ)
        *ARRAY_ADD(diff->notes) = copy_text(
            "Only some runs used --mode adaptive, so part of the change is the hooks' cost.");
    return true;
}

static void add_caveats(struct diff *diff, const struct profile *profile, const char *input)
{
    string_list caveats = profile_caveats(profile, CAVEATS_USUAL);
    ARRAY_EACH(caveat, caveats)
        string_list_format(&diff->notes, "%s: %s", input, *caveat);
    string_list_free(&caveats);
}

bool diff_check_comparable(struct diff *diff, const struct profile sides[SIDES],
                           struct metric metrics[SIDES], struct error *error)
{
    for (int side = 0; side < SIDES; side++) {
        if (!find_metric(&sides[side], diff->inputs[side], diff->settings.metric, &metrics[side],
                         error))
            return false;
        add_caveats(diff, &sides[side], diff->inputs[side]);
    }
    diff->metric = metrics[AFTER];
    if (!check_recording(diff, sides, error))
        return false;
    if (metrics[BEFORE].kind != metrics[AFTER].kind)
        return fail(error, "can't compare %s in %s with %s in %s: choose a --metric that both have",
                    metrics[BEFORE].name, diff->inputs[BEFORE], metrics[AFTER].name,
                    diff->inputs[AFTER]);
    return true;
}
