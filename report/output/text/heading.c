/* The lines above a report: what ran, and what 100% stands for. */
#include "base/text.h"
#include "report/model/coverage.h"
#include "report/output/text/view.h"

#include <stdlib.h>

enum {
    LONGEST_COMMAND = 200,
    LONGEST_BRIEF_COMMAND = 60
};

/* A line that is put together piece by piece. */
struct sentence {
    FILE *stream;
    char *text;
    size_t length;
};

static FILE *sentence_open(struct sentence *sentence)
{
    sentence->stream = text_stream_open(&sentence->text, &sentence->length);
    return sentence->stream;
}

static void sentence_print(const struct view *view, struct sentence *sentence)
{
    if (fclose(sentence->stream) != 0)
        memory_exhausted();
    if (sentence->length)
        view_print(view, "%s", sentence->text);
    free(sentence->text);
}

static const char *mode_of(const struct process *process)
{
    static const char *const modes[] = {"exact mode", "count mode", "adaptive mode"};
    static const char *const samples[] = {"", "cpu samples", "wall samples", "alloc samples",
                                          "custom samples"};
    return process->sample == SAMPLE_NONE ? modes[process->mode] : samples[process->sample];
}

static void put_command(FILE *out, const struct view *view, const struct process *process)
{
    const struct profile *profile = view->profile;
    int left = view->is_brief ? LONGEST_BRIEF_COMMAND : LONGEST_COMMAND;
    ARRAY_EACH(word, process->command) {
        if (view->is_brief && word > process->command.items &&
            profile_text_length(profile, *word) >= (size_t)left)
            left = 0;
        if (left > 0)
            left -= fprintf(out, "%.*s ", left, profile_text(profile, *word));
    }
    fputs(left > 0 ? "" : "... ", out);
}

static void print_run(const struct view *view)
{
    const struct profile *profile = view->profile;
    const struct process *first = profile->processes.items;
    const char *mode = mode_of(first);
    uint64_t duration = 0;
    uint64_t peak = 0;
    ARRAY_EACH(process, profile->processes) {
        mode = strcmp(mode, mode_of(process)) == 0 ? mode : "mixed modes";
        duration = process->duration_ns > duration ? process->duration_ns : duration;
        peak = process->peak_rss_bytes > peak ? process->peak_rss_bytes : peak;
    }
    bool is_alone = profile->processes.count == 1;
    struct sentence sentence;
    FILE *out = sentence_open(&sentence);
    put_command(out, view, first);
    if (is_alone)
        fprintf(out, "(pid %u)", first->pid);
    else
        fprintf(out, "(%s processes)", figure_count(profile->processes.count).text);
    fprintf(out, ": %s, %s thread%s", mode, figure_count(view->threads).text,
            plural(view->threads));
    if (duration)
        fprintf(out, ", %s %s", is_alone ? "ran" : "longest ran", figure_time(duration).text);
    if (peak)
        fprintf(out, ", %speak memory %s", is_alone ? "" : "largest ", figure_bytes(peak).text);
    sentence_print(view, &sentence);
}

/* For each key of the first process, how many processes have it with the same value. Free it. */
static uint32_t *count_agreeing(const struct profile *profile)
{
    text_id *values = allocate((size_t)profile->texts.count + 1, sizeof *values);
    uint32_t *counts = allocate((size_t)profile->texts.count + 1, sizeof *counts);
    ARRAY_EACH(pair, profile->processes.items[0].metadata)
        values[pair->key] = pair->value;
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(pair, process->metadata)
            counts[pair->key] += values[pair->key] == pair->value;
    free(values);
    return counts;
}

static void print_metadata(const struct view *view)
{
    const struct profile *profile = view->profile;
    struct sentence sentence;
    FILE *out = sentence_open(&sentence);
    const char *lead = "Metadata: ";
    uint32_t *agreeing = count_agreeing(profile);
    ARRAY_EACH(pair, profile->processes.items[0].metadata) {
        if (agreeing[pair->key] < profile->processes.count)
            continue;
        fprintf(out, "%s%s=%s", lead, profile_text(profile, pair->key),
                profile_text(profile, pair->value));
        lead = ", ";
    }
    free(agreeing);
    sentence_print(view, &sentence);
}

/* Their CPU time is in the sums, which so may exceed the length of the run. */
static bool has_unseen_threads(const struct view *view)
{
    ARRAY_EACH(process, view->profile->processes)
        if (coverage_has_marker(process))
            return true;
    return false;
}

static void print_totals(const struct view *view)
{
    const struct node *whole = &view->whole;
    struct sentence sentence;
    FILE *out = sentence_open(&sentence);
    const char *lead =
        view->threads > 1 || has_unseen_threads(view) ? "Sum of threads: " : "Total: ";
    unsigned marks = marks_of_self(&(struct metric){.kind = METRIC_WALL}, view->whole_flags);
    struct figure wall = figure_marked(marks, figure_time(whole->self_wall_ns));
    if (view->has_times && !profile_has_waits(view->profile)) {
        fprintf(out, "%scpu %s (wait is not sampled)", lead, wall.text);
        lead = ", ";
    } else if (view->has_times) {
        fprintf(out, "%swall %s = cpu %s + wait %s", lead, wall.text,
                figure_marked(marks, figure_time(whole->self_wall_ns - whole->self_wait_ns)).text,
                figure_marked(marks, figure_time(whole->self_wait_ns)).text);
        lead = ", ";
    }
    if (view->has_calls) {
        fprintf(out, "%s%s call%s", lead,
                figure_marked(marks_of_calls(flags_of_all_paths(view->whole_flags)),
                              figure_count(whole->calls))
                    .text,
                plural(whole->calls));
        lead = ", ";
    }
    if (view->has_samples)
        fprintf(out, "%s%s sample%s", lead, figure_count(whole->samples).text,
                plural(whole->samples));
    sentence_print(view, &sentence);
}

static void print_wait(const struct view *view)
{
    uint64_t other = view->whole.self_wait_ns;
    struct sentence sentence;
    FILE *out = sentence_open(&sentence);
    bool any = false;
    for (enum metric_id id = 0; id < METRIC_IDS; id++) {
        if (!view->recorded[id] || !metric_table[id].wait_part)
            continue;
        uint64_t sum = view_sum(view, view->recorded[id]);
        fprintf(out, "%s%s %s", any ? ", " : "Wait: ", metric_table[id].wait_part,
                figure_time(sum).text);
        other -= sum < other ? sum : other;
        any = true;
    }
    /* CPU samples see no wait, so the rest is unknown. */
    if (any && view->has_times && (!view->is_sampled || view->whole.self_wait_ns))
        fprintf(out, ", other %s", figure_time(other).text);
    sentence_print(view, &sentence);
}

void view_heading(struct view *view)
{
    if (!view->profile->processes.count)
        return;
    print_run(view);
    if (!view->is_brief)
        print_metadata(view);
    print_totals(view);
    if (view->is_brief) /* A summary tells the rest its own way. */
        return;
    print_wait(view);
    view_rank_summary(view);
    if (view->metric.kind != METRIC_WALL && !view->has_own_shares)
        view_print(view, "Shares, total and self are of %s: %s", view->metric.name,
                   figure_marked(marks_of_self(&view->metric, view->whole_flags),
                                 figure_of(view->metric.unit, view_sum(view, &view->metric)))
                       .text);
}
