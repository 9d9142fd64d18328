/* How far to trust a summary, and the one command that would tell more. */
#include "base/shell.h"
#include "base/text.h"
#include "report/model/coverage.h"
#include "report/output/text/summary/parts.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEW_SAMPLES = 50
};

#define WEIGHT_COSTLY_BUILD 0.5

/* Frees `command`. */
static void propose(struct summary *summary, double weight, const char *purpose, char *command)
{
    if (summary->command && weight <= summary->advice_weight) {
        free(command);
        return;
    }
    free(summary->purpose);
    free(summary->command);
    summary->advice_weight = weight;
    summary->purpose = copy_text(purpose);
    summary->command = command;
}

static char *command_on_profile(const struct summary *summary, const char *words)
{
    const char *operands = summary->view->options->operands;
    return format_text("treeprof %s%s%s", words, operands && *operands ? " " : "",
                       operands ? operands : "");
}

void summary_suggest(struct summary *summary, double weight, const char *purpose,
                     const char *options)
{
    char *words = format_text("report %s", options);
    propose(summary, weight, purpose, command_on_profile(summary, words));
    free(words);
}

/* A placeholder, unless the profile tells all that was run, and that can be shown as it was. */
static char *program_words(const struct profile *profile)
{
    const struct process *process = profile->processes.items;
    if (profile->processes.count > 1 || process->rank >= 0 || !process->command.count)
        return copy_text("COMMAND");
    text_list texts = {0};
    ARRAY_EACH(word, process->command)
        *ARRAY_ADD(texts) = profile_text(profile, *word);
    char *words = shell_words(texts.items, texts.count);
    free((void *)texts.items);
    char *shown = text_printable(words, strlen(words));
    const char *last = strrchr(words, ' ');
    bool is_whole = strcmp(shown, words) == 0 && !(last && strcmp(last, " ...") == 0);
    free(shown);
    if (is_whole)
        return words;
    free(words);
    return copy_text("COMMAND");
}

/* What to add to the options, as ` --with locks,io`, so that another run loses nothing. Free it. */
static char *recorded_words(const struct view *view, const char *options)
{
    static const struct {
        enum metric_id id;
        const char *word;
    } sources[] = {{METRIC_LOCK_WAIT_NS, "locks"},
                   {METRIC_IO_READ_BYTES, "io"},
                   {METRIC_QUEUE_NS, "sched"},
                   {METRIC_MPI_NS, "mpi"},
                   {METRIC_BARRIER_NS, "openmp"}};
    char *words = copy_text("");
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (!view->recorded[sources[i].id] || strstr(options, sources[i].word))
            continue;
        char *longer =
            format_text("%s%s%s", words, *words || strstr(options, "--with") ? "," : " --with ",
                        sources[i].word);
        free(words);
        words = longer;
    }
    return words;
}

void summary_suggest_run(struct summary *summary, double weight, const char *purpose,
                         const char *options)
{
    const struct profile *profile = summary->view->profile;
    const struct process *first = profile->processes.items;
    bool sets_method = strstr(options, "--mode") || strstr(options, "--sample");
    const char *method = "";
    if (!sets_method && first->sample == SAMPLE_WALL)
        method = "--sample wall ";
    else if (!sets_method && first->mode == MODE_ADAPTIVE)
        method = "--mode adaptive ";
    char *recorded = recorded_words(summary->view, options);
    char *program = program_words(profile);
    propose(summary, weight, purpose,
            format_text("treeprof run %s%s%s -- %s", method, options, recorded, program));
    free(recorded);
    free(program);
}

static void judge_hooks(struct summary *summary)
{
    const struct view *view = summary->view;
    double weight = 0;
    if (view->hook_caveats.count > 1)
        weight = fmin(1, (double)view->whole.overhead_ns /
                             (double)(view->whole.self_wall_ns - view->whole.self_wait_ns + 1));
    if (weight < WEIGHT_COSTLY_BUILD && profile_has_caveats(view->profile, CAVEAT_COSTLY_BUILD))
        weight = WEIGHT_COSTLY_BUILD;
    if (weight == 0)
        return;
    if (!profile_is_lean(view->profile))
        propose(summary, weight, "get truer times, rebuild with the flags from",
                copy_text("treeprof flags --lean"));
    else if (!profile_is_adaptive(view->profile))
        summary_suggest_run(summary, weight, "get truer times", "--mode adaptive");
    else
        propose(summary, weight, "get truer times, rebuild with the flags from",
                command_on_profile(summary, "suggest"));
}

static void judge_coverage(struct summary *summary)
{
    uint64_t unhooked = 0;
    ARRAY_EACH(process, summary->view->profile->processes)
        if (process->sample == SAMPLE_NONE && coverage_has_marker(process))
            unhooked = add_saturating(unhooked, process->uncovered_ns);
    if (unhooked)
        summary_suggest_run(summary, 2 * summary_share(summary, unhooked),
                            "see the code that has no hooks", "--sample cpu");
}

/* Not those of blocked threads, nor those that fell into the hooks if these are left out. */
static uint64_t count_cpu_samples(const struct summary *summary, const struct process *process)
{
    double samples = 0;
    ARRAY_EACH(thread, process->threads) {
        ARRAY_EACH(node, thread->nodes) {
            uint64_t cpu_ns = node->self_wall_ns - node->self_wait_ns;
            uint64_t sampled_ns = process->sample == SAMPLE_WALL ? node->self_wall_ns : cpu_ns;
            uint64_t shown_ns = less_or_zero(cpu_ns, summary->lacks_hooks ? node->overhead_ns : 0);
            samples +=
                sampled_ns ? (double)node->samples * (double)shown_ns / (double)sampled_ns : 0;
        }
    }
    return (uint64_t)fmin(samples + 0.5, 0x1p62);
}

/* Two standard deviations of a share. */
static void judge_samples(struct summary *summary)
{
    const struct view *view = summary->view;
    if (!view->has_samples || summary->metric.kind != METRIC_CPU || !(view->marks & MARK_ESTIMATE))
        return;
    uint64_t samples = 0;
    ARRAY_EACH(process, view->profile->processes)
        samples = add_saturating(samples, count_cpu_samples(summary, process));
    if (samples >= FEW_SAMPLES)
        string_list_format(
            &summary->notes,
            "With %s samples of CPU time, an estimate of 10%% may be %.1f points off.",
            figure_count(samples).text, 200 * sqrt(0.1 * 0.9 / (double)samples));
    else if (view->whole.samples || view->is_sampled)
        string_list_format(
            &summary->notes,
            "Only %s sample%s of CPU time: run it for longer for estimates to trust.",
            figure_count(samples).text, plural(samples));
}

void summarise_trust(struct summary *summary)
{
    const struct view *view = summary->view;
    judge_hooks(summary);
    judge_coverage(summary);
    judge_samples(summary);
    if (!view->has_times && !view->is_sampled)
        summary_suggest_run(summary, 2 * WEIGHT_HOTTEST, "see times too", "--mode adaptive");
}
