#include "report/analysis/diff/unjudged.h"

#include "base/text.h"
#include "report/model/combine.h"
#include "report/model/dropped.h"
#include "report/model/endings.h"

#include <stdlib.h>

enum {
    /* With fewer, the t-test excuses even a large rise. */
    ENOUGH_RUNS = 5,
    /* Some losses are a matter of chance, and a few of them change no verdict. */
    HARMLESS_LOSS_PERCENT = 1
};

static const char *plural(uint32_t count)
{
    return count == 1 ? "" : "s";
}

static bool has_failed(const struct process *process)
{
    bool exited = process->ending == ENDING_EXIT || process->ending == ENDING_DIRECT_EXIT;
    return process_was_cut_short(process) || (exited && process->end_code > 0);
}

static bool ended_like(const struct process *process, const struct process *example)
{
    if (example->ending == ENDING_RUNNING)
        return process->ending == ENDING_RUNNING || process->ending == ENDING_SNAPSHOT;
    if (example->ending == ENDING_UNKNOWN)
        return process->ending == ENDING_UNKNOWN;
    return has_failed(process) && process->end_code == example->end_code &&
           (process->ending == ENDING_SIGNAL) == (example->ending == ENDING_SIGNAL);
}

static char *describe_ending(const struct process *process)
{
    if (process->ending == ENDING_SIGNAL)
        return format_text("was ended by signal %d (%s)", process->end_code,
                           strsignal(process->end_code));
    if (process->ending == ENDING_UNKNOWN)
        return copy_text("did not reach its exit, as after a crash or a kill");
    if (process->ending == ENDING_RUNNING)
        return copy_text("is still running");
    return format_text("exited with status %d", process->end_code);
}

static bool is_as_usual(const struct diff *diff, const uint32_t counts[SIDES], enum side side)
{
    return counts[!side] &&
           (uint64_t)counts[side] * diff->runs[!side] <= (uint64_t)counts[!side] * diff->runs[side];
}

/*
 * Some profiles say only whether the process reached exit: those of version 1.0, and those of a
 * kill that no `treeprof run` saw. Then that is all that can be compared.
 */
static bool may_be_usual(const struct diff *diff, const struct profile sides[SIDES], enum side side,
                         const struct process *example)
{
    bool is_vague = example->ending == ENDING_UNKNOWN;
    ARRAY_EACH(process, sides[!side].processes) {
        if (example->ending == ENDING_EXIT && process->ending == ENDING_EXIT &&
            process->end_code == ENDING_NO_CODE)
            return true;
        is_vague |= process->ending == ENDING_UNKNOWN;
    }
    uint32_t counts[SIDES] = {0};
    for (enum side each = 0; each < SIDES; each++)
        ARRAY_EACH(process, sides[each].processes)
            counts[each] += !process->complete && (each == side || process_was_cut_short(process));
    return is_vague && !example->complete && is_as_usual(diff, counts, side);
}

/* Tests may fail or kill a process on purpose, so only a higher rate counts. */
static void compare_endings(struct diff *diff, const struct profile sides[SIDES], enum side side,
                            const struct process *example)
{
    enum side other = side == AFTER ? BEFORE : AFTER;
    uint32_t counts[SIDES] = {0};
    for (int each = 0; each < SIDES; each++)
        ARRAY_EACH(process, sides[each].processes)
            counts[each] += ended_like(process, example);
    if (is_as_usual(diff, counts, side) || may_be_usual(diff, sides, side, example))
        return;
    const char *who = diff_is_group(diff) || example->command.count == 0
                          ? "a process"
                          : path_base(profile_text(&sides[side], example->command.items[0]));
    char *what = describe_ending(example);
    char *against = counts[other] ? format_text("%u in %u", counts[other], diff->runs[other])
                                  : copy_text("none");
    string_list_format(&diff->unjudged, "%s %s: %u time%s in %u run%s of %s, against %s of %s.",
                       who, what, counts[side], plural(counts[side]), diff->runs[side],
                       plural(diff->runs[side]), diff->inputs[side], against, diff->inputs[other]);
    free(against);
    free(what);
}

static void find_failures(struct diff *diff, const struct profile sides[SIDES], enum side side)
{
    ARRAY(struct process) examples = {0};
    ARRAY_EACH(process, sides[side].processes) {
        bool is_new = has_failed(process) || process->ending == ENDING_RUNNING;
        ARRAY_EACH(example, examples)
            is_new &= !ended_like(process, example);
        if (is_new) {
            *ARRAY_ADD(examples) = *process;
            compare_endings(diff, sides, side, process);
        }
    }
    free(examples.items);
}

void diff_find_failures(struct diff *diff, const struct profile sides[SIDES])
{
    find_failures(diff, sides, AFTER);
}

static bool is_time(const struct metric *metric)
{
    return metric->kind <= METRIC_WAIT;
}

/* The least count of this loss that can hide a rise in the metric; 0 if none can. */
static uint64_t harmful_loss(const struct metric *metric, const struct profile *profile,
                             enum live_dropped kind)
{
    uint64_t threads;
    switch (kind) {
    case LIVE_DROPPED_CALLS:
    case LIVE_DROPPED_OVERFLOW_CALLS:
    case LIVE_DROPPED_DEEPER_CALLS:
        return 1;
    case LIVE_DROPPED_CLOCK_STEPS:
        return is_time(metric);
    case LIVE_DROPPED_METRICS:
    case LIVE_DROPPED_UNREAD_METRICS:
        return metric->kind == METRIC_RECORDED;
    case LIVE_DROPPED_HEAP_BLOCKS:
    case LIVE_DROPPED_HEAP_EVENTS:
        return metric->kind == METRIC_RECORDED && metric_info(metric->name)->of_heap;
    case LIVE_DROPPED_SATURATED_COUNTERS:
    case LIVE_DROPPED_ANNOTATIONS:
        return metric->kind == METRIC_COUNTER;
    case LIVE_DROPPED_SIGNAL_CALLS:
    case LIVE_DROPPED_VFORK_CALLS:
        if (metric->kind != METRIC_CALLS)
            return 0;
        return 1 + profile_sum(profile, &threads).calls / 100 * HARMLESS_LOSS_PERCENT;
    case LIVE_DROPPED_SAMPLES:
        /* Adaptive mode measures all time, and only shares it out by samples. */
        if (profile->processes.items[0].sample == SAMPLE_NONE && metric->kind != METRIC_SAMPLES)
            return 0;
        return 1 + profile_sum(profile, &threads).samples / 100 * HARMLESS_LOSS_PERCENT;
    default:
        return 0;
    }
}

static uint64_t count_dropped(const struct profile *profile, const char *key)
{
    uint64_t count = 0;
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(entry, process->dropped)
            if (strcmp(profile_text(profile, entry->key), key) == 0)
                count = add_saturating(count, entry->count);
    return count;
}

static void find_losses(struct diff *diff, const struct profile sides[SIDES])
{
    bool could_not_grow = false;
    ARRAY_EACH(process, sides[AFTER].processes)
        could_not_grow |= process->could_not_grow;
    for (enum live_dropped kind = 0; kind < LIVE_DROPPED_KINDS; kind++) {
        const char *key = dropped_key(kind);
        uint64_t before = count_dropped(&sides[BEFORE], key);
        uint64_t after = count_dropped(&sides[AFTER], key);
        /* A loss that both sides have varies somewhat from run to run. */
        if ((double)after / diff->runs[AFTER] <= 2.0 * (double)before / diff->runs[BEFORE])
            continue;
        uint64_t harmful = harmful_loss(&diff->metric, &sides[AFTER], kind);
        if (!harmful || after < harmful)
            continue;
        char *words = dropped_describe(key, after, could_not_grow);
        string_list_format(&diff->unjudged, "%s lost figures that %s %s: %s.", diff->inputs[AFTER],
                           diff->inputs[BEFORE], before ? "mostly kept" : "kept", words);
        free(words);
    }
}

/* How a side was recorded, as far as that changes what recording costs. */
struct recording {
    uint32_t processes, adaptive, lean, timelines;
};

static struct recording recording_of(const struct profile *profile)
{
    struct recording recording = {.processes = profile->processes.count};
    ARRAY_EACH(process, profile->processes) {
        recording.adaptive += process->mode == MODE_ADAPTIVE;
        recording.lean += process->is_lean;
        recording.timelines += process->has_timeline;
    }
    return recording;
}

static bool records_by_name(const struct profile *profile, const char *name)
{
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(key, process->metrics)
            if (strcmp(profile_text(profile, *key), name) == 0)
                return true;
    return false;
}

/* A metric that only the runs before paid for, or NULL. */
static const char *metric_given_up(const struct profile sides[SIDES])
{
    ARRAY_EACH(key, sides[BEFORE].processes.items[0].metrics) {
        const char *name = profile_text(&sides[BEFORE], *key);
        if (!metric_info(name)->always_on && !records_by_name(&sides[AFTER], name))
            return name;
    }
    return NULL;
}

/* Takes the cause. It stops only a group from passing: see diff_is_group. */
static void add_doubt(struct diff *diff, char *cause)
{
    if (diff_is_group(diff))
        string_list_format(&diff->unjudged, "%s", cause);
    else
        string_list_format(&diff->notes, "The gate may miss a regression: %s", cause);
    free(cause);
}

/* Cheaper recording afterwards hides a rise. Dearer recording can only fail the gate. */
static void find_cheaper_recording(struct diff *diff, const struct profile sides[SIDES])
{
    struct recording before = recording_of(&sides[BEFORE]), after = recording_of(&sides[AFTER]);
    const char *const *inputs = diff->inputs;
    bool is_timed = is_time(&diff->metric);
    if (after.adaptive && before.adaptive < before.processes &&
        (is_timed || diff_totals_are_bounds(diff))) {
        char *cause =
            format_text("%s has runs in --mode adaptive, and %s has others: record both alike.",
                        inputs[AFTER], inputs[BEFORE]);
        if (is_timed)
            add_doubt(diff, cause);
        else /* It lost counts that the baseline has. */
            string_list_add(&diff->unjudged, cause);
    }
    if (after.lean && !before.lean && (is_timed || diff->metric.kind == METRIC_CALLS))
        string_list_format(&diff->unjudged,
                           "%s was built with flags --lean, and %s was not: build both alike.",
                           inputs[AFTER], inputs[BEFORE]);
    const char *extra =
        before.timelines && !after.timelines ? "a timeline" : metric_given_up(sides);
    if (is_timed && extra)
        add_doubt(diff, format_text("only %s took the time to record %s: record both sides alike.",
                                    inputs[BEFORE], extra));
}

static bool has_unsure_rise(const struct diff *diff)
{
    for (uint32_t i = 0; i < diff->names.symbols.count; i++)
        if (diff->functions[i].verdict == VERDICT_UNSURE)
            return true;
    return diff->whole.verdict == VERDICT_UNSURE;
}

/* The noise excuses a rise only if it comes from enough sound runs. */
static void find_weak_noise(struct diff *diff, const struct profile sides[SIDES])
{
    if (diff_regressed(diff) || !has_unsure_rise(diff))
        return;
    if (diff_is_group(diff))
        find_failures(diff, sides, BEFORE);
    if (diff->runs[BEFORE] < ENOUGH_RUNS || diff->runs[AFTER] < ENOUGH_RUNS)
        add_doubt(diff, format_text(
                            "too few runs to tell a rise of more than %g%% from the noise: record "
                            "%d or more on each side.",
                            diff->settings.fail_above, ENOUGH_RUNS));
}

/* No other rule sees that a run did less than its baseline, which may be an improvement. */
static void note_fewer_processes(struct diff *diff, const struct profile sides[SIDES])
{
    double before = (double)sides[BEFORE].processes.count / diff->runs[BEFORE];
    double after = (double)sides[AFTER].processes.count / diff->runs[AFTER];
    if (after < before)
        string_list_format(&diff->notes, "Processes in a run: %.4g in %s, but only %.4g in %s.",
                           before, diff->inputs[BEFORE], after, diff->inputs[AFTER]);
}

static void note_blindness(struct diff *diff, const struct profile sides[SIDES])
{
    const struct change *whole = &diff->whole.total;
    if (whole->noise * 100 > whole->value[BEFORE] * diff->settings.fail_above &&
        diff->settings.fail_above > 0 && !diff_regressed(diff))
        string_list_format(&diff->notes,
                           "The noise of a whole run is over %g%%, so such a rise may pass unseen. "
                           "Record more runs%s.",
                           diff->settings.fail_above,
                           diff->metric.kind == METRIC_WALL ? ", or use --metric cpu" : "");
    const struct process *before = sides[BEFORE].processes.items;
    ARRAY_EACH(after, sides[AFTER].processes)
        if (after->pid == before->pid && after->started_unix_ns == before->started_unix_ns &&
            after->duration_ns == before->duration_ns)
            string_list_format(&diff->notes,
                               "A run of %s is also in %s: it is compared with itself.",
                               diff->inputs[BEFORE], diff->inputs[AFTER]);
}

void diff_find_unjudged(struct diff *diff, const struct profile sides[SIDES])
{
    find_failures(diff, sides, AFTER);
    find_losses(diff, sides);
    find_cheaper_recording(diff, sides);
    find_weak_noise(diff, sides);
    note_fewer_processes(diff, sides);
    note_blindness(diff, sides);
}
