#include "report/output/export/content.h"

#include "report/model/combine.h"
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
