/* The lines under a report: how far its figures can be trusted. */
#include "report/model/dropped.h"
#include "report/output/text/view.h"

#include <stdlib.h>

static void say_marks(const struct view *view)
{
    if (view->marks & MARK_AT_LEAST)
        view_say(view, "≥ marks a lower bound: some calls were not counted there.");
    if (view->marks & MARK_ESTIMATE)
        view_say(view, "~ marks an estimate.");
    if (view->marks & MARK_HOOKS)
        view_say(view, "! marks a time that is mostly the cost of the hooks.");
    if (view->marks & MARK_NARROW)
        view_say(view, "Some columns did not fit; treeprof report --width 0 shows all.");
}

static void say_unfinished(const struct view *view)
{
    uint32_t running = 0;
    uint32_t cut_short = 0;
    ARRAY_EACH(process, view->profile->processes) {
        running += process->running && !process->complete;
        cut_short += !process->running && !process->complete;
    }
    uint32_t all = view->profile->processes.count;
    static const char causes[] = "a crash, kill, _exit, exec or snapshot";
    if (running && all == 1)
        view_say(view, "The process is still running.");
    else if (running)
        view_say(view, "Still running: %u of %u processes.", running, all);
    if (cut_short && all == 1)
        view_say(view, "Incomplete: the profile ends before exit, at %s.", causes);
    else if (cut_short)
        view_say(view, "Incomplete: %u of %u processes end before exit, at %s.", cut_short, all,
                 causes);
}

/* For each text, a sum; a sum is printed once, where its key first appears. */
static uint64_t *sums_by_text(const struct profile *profile)
{
    return allocate((size_t)profile->texts.count + 1, sizeof(uint64_t));
}

static void say_partial(const struct view *view)
{
    const struct profile *profile = view->profile;
    uint32_t all = profile->processes.count;
    uint64_t *recorded = sums_by_text(profile);
    uint32_t timed = 0;
    ARRAY_EACH(process, profile->processes) {
        timed += process_has_times(process);
        ARRAY_EACH(key, process->metrics)
            recorded[*key]++;
    }
    if (timed && timed < all)
        view_say(view, "Warning: only %u of %u processes have times.", timed, all);
    ARRAY_EACH(metric, view->available)
        if (metric->kind == METRIC_RECORDED && recorded[metric->key] &&
            recorded[metric->key] < all && !metric_info(metric->name)->always_on)
            view_say(view, "Warning: only %u of %u processes recorded %s.",
                     (uint32_t)recorded[metric->key], all, metric->name);
    free(recorded);
}

static void say_warnings(const struct view *view)
{
    uint64_t *said = sums_by_text(view->profile);
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(sentence, process->warnings)
            if (!said[*sentence]++)
                view_say(view, "Warning: %s", profile_text(view->profile, *sentence));
    free(said);
}

static void say_dropped(const struct view *view)
{
    uint64_t *sums = sums_by_text(view->profile);
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(entry, process->dropped)
            sums[entry->key] = add_saturating(sums[entry->key], entry->count);
    ARRAY_EACH(process, view->profile->processes) {
        ARRAY_EACH(entry, process->dropped) {
            char *words =
                dropped_describe(profile_text(view->profile, entry->key), sums[entry->key]);
            if (sums[entry->key])
                view_say(view, "Dropped: %s", words);
            free(words);
            sums[entry->key] = 0;
        }
    }
    free(sums);
}

static bool is_adaptive(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process->mode != MODE_ADAPTIVE)
            return false;
    return true;
}

static void say_hooks(const struct view *view)
{
    uint64_t hooks = view->whole.overhead_ns;
    uint64_t wall = view->whole.self_wall_ns;
    uint64_t cpu = wall - view->whole.self_wait_ns;
    if (!hooks)
        return;
    view_say(view, "The hooks took about %s: %s of wall time, %s of CPU time.",
             figure_time(hooks).text, figure_percent(hooks, wall).text,
             figure_percent(hooks < cpu ? hooks : cpu, cpu).text);
    /* Idle threads must not hide the cost, nor a program that only sleeps raise the alarm. */
    if (hooks <= cpu / 2 || hooks <= wall / (view->threads ? view->threads : 1) / 4)
        return;
    view_say(view, "This run was mostly hooks, which inflates small functions. For truer times:");
    if (!is_adaptive(view->profile))
        fputs("  treeprof run --mode adaptive   switches off hot, tiny functions as it runs\n",
              view->out);
    fputs("  treeprof suggest               gives compiler flags that leave them out\n", view->out);
}

/* The notes are gathered first, so that the blank line above them appears only with them. */
void view_notes(struct view *view)
{
    struct view notes = *view;
    char *text;
    size_t length;
    notes.out = open_memstream(&text, &length);
    if (!notes.out)
        memory_exhausted();
    say_marks(&notes);
    say_unfinished(&notes);
    say_partial(&notes);
    say_warnings(&notes);
    say_dropped(&notes);
    say_hooks(&notes);
    if (fclose(notes.out) != 0)
        memory_exhausted();
    if (length)
        fprintf(view->out, "\n%s", text);
    free(text);
}
