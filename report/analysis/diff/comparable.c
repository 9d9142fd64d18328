#include "report/analysis/diff/comparable.h"

#include "report/model/caveats.h"
#include "report/model/coverage.h"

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
    return true;
}

static bool check_processes(const struct profile *profile, const char *input,
                            const struct metric *metric, struct error *error)
{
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
    for (int side = 0; first && side < SIDES; side++) {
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
    /* A gate compares runs that failed alike, so it must say that they did. */
    string_list caveats = profile_caveats(
        profile, CAVEATS_USUAL | (diff_has_gate(diff) ? CAVEAT_ORDINARY_ENDING : 0));
    ARRAY_EACH(caveat, caveats)
        string_list_format(&diff->notes, "%s: %s", input, *caveat);
    string_list_free(&caveats);
}

bool diff_find_metrics(struct diff *diff, const struct profile sides[SIDES],
                       struct metric metrics[SIDES], struct error *error)
{
    for (int side = 0; side < SIDES; side++)
        if (!find_metric(&sides[side], diff->inputs[side], diff->settings.metric, &metrics[side],
                         error))
            return false;
    diff->metric = metrics[AFTER];
    if (metrics[BEFORE].kind != metrics[AFTER].kind)
        return fail(error, "can't compare %s in %s with %s in %s: choose a --metric that both have",
                    metrics[BEFORE].name, diff->inputs[BEFORE], metrics[AFTER].name,
                    diff->inputs[AFTER]);
    return true;
}

bool diff_check_comparable(struct diff *diff, const struct profile sides[SIDES],
                           struct metric metrics[SIDES], struct error *error)
{
    if (!check_recording(diff, sides, error) || !diff_find_metrics(diff, sides, metrics, error))
        return false;
    for (int side = 0; side < SIDES; side++) {
        if (!check_processes(&sides[side], diff->inputs[side], &metrics[side], error))
            return false;
        add_caveats(diff, &sides[side], diff->inputs[side]);
    }
    return true;
}

void diff_align_coverage(struct diff *diff, struct profile sides[SIDES])
{
    if (!coverage_align(&sides[BEFORE], &sides[AFTER]))
        string_list_format(
            &diff->notes,
            "CPU time outside the tree is left out: some of these profiles do not know theirs.");
}
