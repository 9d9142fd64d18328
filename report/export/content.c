#include "report/export/content.h"

#include "report/model/combine.h"
#include "report/model/dropped.h"
#include "report/model/names.h"

#include <stdlib.h>

static void add_under_own_root(struct thread *tree, struct profile *profile,
                               const struct process *process, const struct thread *thread)
{
    char *name = export_thread_name(profile, process, thread);
    struct symbol marker = {.name = profile_intern(profile, name), .kind = SYMBOL_MARKER};
    free(name);
    uint32_t root =
        thread_child(tree, NO_NODE, profile_intern_symbol(profile, &marker), (struct datum){0});
    uint32_t *placed = allocate(thread->nodes.count, sizeof *placed);
    for (uint32_t i = 0; i < thread->nodes.count; i++) {
        const struct node *node = &thread->nodes.items[i];
        uint32_t parent = node->parent == NO_NODE ? root : placed[node->parent];
        placed[i] = thread_child(tree, parent, node->symbol, node_tag(node));
        tree_add_node(tree, placed[i], thread, i);
    }
    free(placed);
}

struct thread export_tree(const struct export_request *request)
{
    if (!request->threads_apart)
        return tree_of_profile(request->profile);
    struct thread tree = {0};
    ARRAY_EACH(process, request->profile->processes)
        ARRAY_EACH(thread, process->threads)
            if (thread->nodes.count)
                add_under_own_root(&tree, request->profile, process, thread);
    thread_sum_totals(&tree);
    return tree;
}

static bool same_metric(const struct metric *a, const struct metric *b)
{
    return a->kind == b->kind && a->key == b->key;
}

metric_list export_metrics(const struct export_request *request)
{
    metric_list available = metrics_available(request->profile), chosen = {0};
    *ARRAY_ADD(chosen) = request->metric;
    ARRAY_EACH(metric, available)
        if (metric->kind != METRIC_PERCENTILE && !same_metric(metric, &request->metric))
            *ARRAY_ADD(chosen) = *metric;
    free(available.items);
    return chosen;
}

char *export_metric_name(const struct profile *profile, const struct metric *metric)
{
    struct metric found;
    struct error ignored;
    bool is_shadowed = metric->kind == METRIC_COUNTER &&
                       metric_find(profile, metric->name, &found, &ignored) &&
                       found.kind != METRIC_COUNTER;
    return format_text("%s%s", is_shadowed ? "counter:" : "", metric->name);
}

char *export_thread_name(const struct profile *profile, const struct process *process,
                         const struct thread *thread)
{
    char *own = thread_label(profile, thread, NAME_FULL);
    if (profile->processes.count == 1)
        return own;
    char *owner = process_label(profile, process, NAME_FULL);
    char *name = format_text("%s: %s", owner, own);
    free(owner);
    free(own);
    return name;
}

char *export_title(const struct profile *profile)
{
    if (!profile->processes.count)
        return copy_text("treeprof");
    char *first = process_label(profile, profile->processes.items, NAME_FULL);
    if (profile->processes.count == 1)
        return first;
    char *title = format_text("%s and %u more", first, profile->processes.count - 1);
    free(first);
    return title;
}

bool process_records_metric(const struct process *process, text_id key)
{
    ARRAY_EACH(recorded, process->metrics)
        if (*recorded == key)
            return true;
    return false;
}

static void add_new_note(note_list *notes, const char *sentence)
{
    ARRAY_EACH(note, *notes)
        if (strcmp(*note, sentence) == 0)
            return;
    *ARRAY_ADD(*notes) = copy_text(sentence);
}

static void note_dropped(note_list *notes, const struct profile *profile)
{
    uint64_t *sums = allocate(profile->texts.count + 1, sizeof *sums);
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(dropped, process->dropped)
            sums[dropped->key] = add_saturating(sums[dropped->key], dropped->count);
    for (text_id key = 1; key <= profile->texts.count; key++)
        if (sums[key])
            *ARRAY_ADD(*notes) = format_text("Dropped: %s %s", figure_count(sums[key]).text,
                                             dropped_describe(profile_text(profile, key)));
    free(sums);
}

note_list export_notes(const struct profile *profile)
{
    note_list notes = {0};
    ARRAY_EACH(process, profile->processes) {
        if (!process->complete)
            add_new_note(&notes, "A process had not reached exit: its open calls count up to the "
                                 "end of the profile.");
        ARRAY_EACH(warning, process->warnings)
            add_new_note(&notes, profile_text(profile, *warning));
    }
    if (profile_has_times(profile) && !profile_has_waits(profile))
        add_new_note(&notes, "CPU samples see no wait: wall time here is only the CPU time.");
    note_dropped(&notes, profile);
    return notes;
}

void note_list_free(note_list *notes)
{
    ARRAY_EACH(note, *notes)
        free(*note);
    free(notes->items);
    *notes = (note_list){0};
}

const char *export_mark(const struct metric *metric, uint32_t flags)
{
    if (metric->kind == METRIC_CALLS)
        return flags & NODE_CALLS_INEXACT ? "≥ " : "";
    return metric->kind <= METRIC_WAIT && flags & NODE_ESTIMATED ? "~" : "";
}
