#include "report/model/caveats.h"

#include "report/model/combine.h"
#include "report/model/dropped.h"
#include "report/model/endings.h"
#include "report/model/metric.h"

/* A zero for each text. */
static uint64_t *sums_by_text(const struct profile *profile)
{
    return allocate((size_t)profile->texts.count + 1, sizeof(uint64_t));
}

static void add_partial(string_list *caveats, const struct profile *profile)
{
    uint32_t all = profile->processes.count, timed = 0;
    if (all < 2)
        return;
    uint64_t *recorded = sums_by_text(profile);
    ARRAY_EACH(process, profile->processes) {
        timed += process_has_times(process);
        ARRAY_EACH(key, process->metrics)
            recorded[*key]++;
    }
    if (timed && timed < all)
        string_list_format(caveats, "Warning: only %u of %u processes have times.", timed, all);
    metric_list metrics = metrics_available(profile);
    ARRAY_EACH(metric, metrics)
        if (metric->kind == METRIC_RECORDED && recorded[metric->key] &&
            recorded[metric->key] < all && !metric_info(metric->name)->always_on)
            string_list_format(caveats, "Warning: only %u of %u processes recorded %s.",
                               (uint32_t)recorded[metric->key], all, metric->name);
    free(metrics.items);
    free(recorded);
}

static void add_warnings(string_list *caveats, const struct profile *profile)
{
    uint64_t *seen = sums_by_text(profile);
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(sentence, process->warnings)
            if (!seen[*sentence]++)
                string_list_add(caveats, copy_text(profile_text(profile, *sentence)));
    free(seen);
}

/* Each count is summed over the processes, and stands where its key first appears. */
static void add_dropped(string_list *caveats, const struct profile *profile)
{
    uint64_t *sums = sums_by_text(profile);
    bool could_not_grow = false;
    ARRAY_EACH(process, profile->processes) {
        could_not_grow |= process->could_not_grow;
        ARRAY_EACH(entry, process->dropped)
            sums[entry->key] = add_saturating(sums[entry->key], entry->count);
    }
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(entry, process->dropped) {
            if (!sums[entry->key])
                continue;
            char *words = dropped_describe(profile_text(profile, entry->key), sums[entry->key],
                                           could_not_grow);
            string_list_format(caveats, "Dropped: %s", words);
            free(words);
            sums[entry->key] = 0;
        }
    }
    free(sums);
}

static void add_hooks(string_list *caveats, const struct profile *profile, int kinds)
{
    uint64_t threads;
    struct node whole = profile_sum(profile, &threads);
    uint64_t hooks = whole.overhead_ns, wall = whole.self_wall_ns, cpu = wall - whole.self_wait_ns;
    if (kinds & CAVEAT_HOOK_COST && hooks)
        string_list_format(caveats, "The hooks took about %s: %s of wall time, %s of CPU time.",
                           figure_time(hooks).text, figure_percent(hooks, wall).text,
                           figure_percent(hooks < cpu ? hooks : cpu, cpu).text);
    /* Idle threads must not hide the cost, nor a program that only sleeps raise the alarm. */
    if (kinds & CAVEAT_MOSTLY_HOOKS && hooks > cpu / 2 &&
        hooks > wall / (threads ? threads : 1) / 4)
        string_list_format(caveats, "This run was mostly hooks, which inflates small functions.");
}

string_list profile_caveats(const struct profile *profile, int kinds)
{
    string_list caveats = {0};
    if (kinds & CAVEAT_UNFINISHED)
        endings_add_unfinished(&caveats, profile);
    if (kinds & CAVEAT_ORDINARY_ENDING)
        endings_add_ordinary(&caveats, profile);
    if (kinds & CAVEAT_PARTIAL)
        add_partial(&caveats, profile);
    if (kinds & CAVEAT_WARNINGS)
        add_warnings(&caveats, profile);
    if (kinds & CAVEAT_NO_WAIT && profile_has_times(profile) && !profile_has_waits(profile))
        string_list_format(&caveats,
                           "CPU samples see no wait: wall time here is only the CPU time.");
    if (kinds & CAVEAT_DROPPED)
        add_dropped(&caveats, profile);
    if (kinds & (CAVEAT_HOOK_COST | CAVEAT_MOSTLY_HOOKS))
        add_hooks(&caveats, profile, kinds);
    return caveats;
}

bool profile_has_caveats(const struct profile *profile, int kinds)
{
    string_list caveats = profile_caveats(profile, kinds);
    bool any = caveats.count > 0;
    string_list_free(&caveats);
    return any;
}
