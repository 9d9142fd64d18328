#include "report/model/caveats.h"

#include "report/model/combine.h"
#include "report/model/coverage.h"
#include "report/model/dropped.h"
#include "report/model/endings.h"
#include "report/model/marks.h"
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
    if (kinds & CAVEAT_MOSTLY_HOOKS && hooks_are_heavy(hooks, cpu, wall))
        string_list_format(caveats, "%s hooks, which inflates small functions.",
                           hooks > cpu / 2 ? "This run was mostly" : "Much of this run was");
}

/* Adaptive mode has retired it, or its hooks take longer than it does. */
static bool is_tiny(const struct process *process, const struct node *node)
{
    enum {
        MANY_CALLS = 1000
    };
    return (process->mode == MODE_ADAPTIVE && node->flags & NODE_CALLS_INEXACT) ||
           (node->calls >= MANY_CALLS &&
            node->overhead_ns > (node->self_wall_ns - node->self_wait_ns) / 2);
}

/* Hooks in functions that would have been inlined slow the code around them, which no hook sees. */
static void add_costly_build(string_list *caveats, const struct profile *profile)
{
    enum {
        MANY_FUNCTIONS = 30
    };
    bool *seen = allocate(profile->symbols.count, sizeof *seen);
    uint64_t functions = 0, tiny_ns = 0, all_ns = 0;
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(thread, process->threads) {
            ARRAY_EACH(node, thread->nodes) {
                uint64_t cpu_ns = node->self_wall_ns - node->self_wait_ns;
                all_ns = add_saturating(all_ns, cpu_ns);
                if (process->is_lean || !is_tiny(process, node) ||
                    profile->symbols.items[node->symbol].kind != SYMBOL_FUNCTION)
                    continue;
                tiny_ns = add_saturating(tiny_ns, cpu_ns);
                functions += !seen[node->symbol];
                seen[node->symbol] = true;
            }
        }
    }
    free(seen);
    if (functions >= MANY_FUNCTIONS && tiny_ns > all_ns / 4)
        string_list_format(
            caveats,
            "The build itself is likely to be slow: hooks in %s tiny functions keep "
            "the compiler from optimising them away. Rebuild with treeprof flags --lean.",
            figure_count(functions).text);
}

static void add_coverage(string_list *caveats, const struct profile *profile)
{
    uint64_t user = 0, system = 0, uncovered = 0;
    bool has_times = true, ended_unseen = false;
    ARRAY_EACH(process, profile->processes) {
        if (!process_kernel_cpu_ns(process))
            continue;
        user = add_saturating(user, process->user_ns);
        system = add_saturating(system, process->system_ns);
        uncovered = add_saturating(uncovered, process->uncovered_ns);
        has_times &= process_has_times(process);
        ended_unseen |= process->ending == ENDING_UNKNOWN;
    }
    uint64_t all = add_saturating(user, system);
    if (!all)
        return;
    char *given = format_text("The kernel counted %s%s of CPU time (%s user, %s system)",
                              ended_unseen ? "at least " : "", figure_time(all).text,
                              figure_time(user).text, figure_time(system).text);
    if (has_times)
        string_list_format(caveats, "%s; the tree covers %s.", given,
                           figure_percent(less_or_zero(all, uncovered), all).text);
    else
        string_list_format(caveats, "%s.", given);
    free(given);
}

static void add_uncovered(string_list *caveats, const struct profile *profile)
{
    bool unhooked = false, unsampled = false;
    ARRAY_EACH(process, profile->processes) {
        unhooked |= process->sample == SAMPLE_NONE && coverage_has_marker(process);
        unsampled |= process->sample != SAMPLE_NONE && coverage_has_marker(process);
    }
    if (unhooked)
        string_list_format(
            caveats, "Some CPU time was outside every hook and span, as in a thread that runs no "
                     "recompiled code. treeprof run --sample cpu shows where.");
    if (unsampled)
        string_list_format(
            caveats,
            "Some CPU time got no samples, as in very short threads, or in those "
            "that block every signal. Without treeprof run, also preload libtreeprof-sample.so.");
}

static void add_tick_samples(string_list *caveats, const struct profile *profile)
{
    bool any = false;
    ARRAY_EACH(process, profile->processes)
        any |= process->sampled_on_ticks;
    if (any)
        string_list_format(caveats,
                           "Samples came only on scheduler ticks, as perf events were not allowed. "
                           "They can miss code that runs in short turns on a busy core.");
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
    if (kinds & CAVEAT_TICK_SAMPLES)
        add_tick_samples(&caveats, profile);
    if (kinds & CAVEAT_COVERAGE)
        add_coverage(&caveats, profile);
    if (kinds & CAVEAT_UNCOVERED)
        add_uncovered(&caveats, profile);
    if (kinds & CAVEAT_COSTLY_BUILD)
        add_costly_build(&caveats, profile);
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

bool profile_is_adaptive(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process->mode != MODE_ADAPTIVE)
            return false;
    return true;
}

bool profile_is_lean(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (!process->is_lean)
            return false;
    return true;
}
