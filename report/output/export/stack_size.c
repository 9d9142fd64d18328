#include "report/output/export/stack_size.h"

#include "base/units.h"
#include "report/output/export/content.h"
#include "report/output/export/labels.h"

#include <stdlib.h>

#define MAX_FRAMES 250000000ULL
#define MAX_NAME_BYTES (10ULL << 30)

static void add_size(struct stack_size *sum, struct stack_size more)
{
    sum->frames = add_saturating(sum->frames, more.frames);
    sum->name_bytes = add_saturating(sum->name_bytes, more.name_bytes);
}

/* The size of each node's own stack, to be freed. Without `profile`, names are not counted. */
static struct stack_size *stacks_of(const struct profile *profile, const struct thread *tree)
{
    struct stack_size *stacks = allocate(tree->nodes.count, sizeof *stacks);
    struct labels labels = {.profile = profile};
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        stacks[i] = (struct stack_size){
            .frames = 1, .name_bytes = profile ? strlen(labels_text(&labels, node)) + 1 : 0};
        if (node->parent != NO_NODE)
            add_size(&stacks[i], stacks[node->parent]);
    }
    labels_free(&labels);
    return stacks;
}

/* Adds the stacks that have a weight in any of the metrics. */
static void add_tree(struct stack_size *sum, const struct profile *profile,
                     const struct thread *tree, const struct metric *metrics, uint32_t count)
{
    struct stack_size *stacks = stacks_of(profile, tree);
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        uint32_t metric = 0;
        while (metric < count && !metric_self(&metrics[metric], tree, i))
            metric++;
        if (metric < count)
            add_size(sum, stacks[i]);
    }
    free(stacks);
}

static struct stack_size size_of_threads(const struct profile *profile,
                                         const struct metric *metrics, uint32_t count)
{
    struct stack_size sum = {0};
    ARRAY_EACH(process, profile->processes)
        ARRAY_EACH(thread, process->threads)
            add_tree(&sum, NULL, thread, metrics, count);
    return sum;
}

struct stack_size stack_size_of_speedscope(const struct export_request *request)
{
    return size_of_threads(request->profile, &request->metric, 1);
}

struct stack_size stack_size_of_pprof(const struct export_request *request)
{
    metric_list metrics = export_metrics(request);
    struct stack_size size = size_of_threads(request->profile, metrics.items, metrics.count);
    free(metrics.items);
    return size;
}

struct stack_size stack_size_of_folded(const struct export_request *request)
{
    struct stack_size sum = {0};
    struct thread tree = export_tree(request);
    add_tree(&sum, request->profile, &tree, &request->metric, 1);
    thread_free(&tree);
    return sum;
}

/* For each call, to be freed. */
static uint64_t *self_times(const struct thread *thread)
{
    uint64_t *self_ns = allocate(thread->events.count, sizeof *self_ns);
    for (uint32_t i = 0; i < thread->events.count; i++) {
        const struct event *event = &thread->events.items[i];
        self_ns[i] = event->kind == EVENT_CALL ? event->wall_ns : 0;
        if (event->parent < i)
            self_ns[event->parent] = less_or_zero(self_ns[event->parent], self_ns[i]);
    }
    return self_ns;
}

/* A call with time of its own has a line when it begins, and another after each callee. */
static void add_calls(struct stack_size *sum, const struct profile *profile,
                      const struct thread *thread)
{
    /* Not the nodes' stacks: under --fold-recursion, calls nest more deeply than those. */
    struct stack_size *stacks = allocate(thread->events.count, sizeof *stacks);
    uint64_t *self_ns = self_times(thread);
    struct labels labels = {.profile = profile};
    for (uint32_t i = 0; i < thread->events.count; i++) {
        const struct event *event = &thread->events.items[i];
        if (event->kind != EVENT_CALL)
            continue;
        stacks[i] = (struct stack_size){
            .frames = 1,
            .name_bytes = strlen(labels_text(&labels, &thread->nodes.items[event->node])) + 1};
        if (event->parent < i)
            add_size(&stacks[i], stacks[event->parent]);
        if (event->parent < i && self_ns[event->parent])
            add_size(sum, stacks[event->parent]);
        if (self_ns[i])
            add_size(sum, stacks[i]);
    }
    free(self_ns);
    labels_free(&labels);
    free(stacks);
}

struct stack_size stack_size_of_flamechart(const struct export_request *request)
{
    struct stack_size sum = {.is_of_timeline = true};
    ARRAY_EACH(process, request->profile->processes)
        ARRAY_EACH(thread, process->threads)
            add_calls(&sum, request->profile, thread);
    return sum;
}

bool stack_size_check(struct stack_size size, const char *format, struct error *error)
{
    const char *remedy =
        size.is_of_timeline
            ? "add --focus or --hide, or use perfetto, or svg or speedscope with --time-order"
            : "add --fold-recursion, --focus or --hide, or use html, svg or callgrind";
    if (size.frames > MAX_FRAMES)
        return fail(error,
                    "%s repeats every stack, which here makes %s frames, past the limit of %s: %s",
                    format, figure_count(size.frames).text, figure_count(MAX_FRAMES).text, remedy);
    if (size.name_bytes > MAX_NAME_BYTES)
        return fail(error, "%s repeats every stack, which here makes %s, past the limit of %s: %s",
                    format, figure_bytes(size.name_bytes).text, figure_bytes(MAX_NAME_BYTES).text,
                    remedy);
    return true;
}
